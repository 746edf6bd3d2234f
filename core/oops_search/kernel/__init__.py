"""Turns a machine into native code with Numba, and keeps the result on disk."""
