"""Typed programs as Python that a person would write, and a safe way to run it."""
