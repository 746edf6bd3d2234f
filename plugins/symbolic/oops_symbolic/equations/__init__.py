"""Solving an equation for one symbol."""
