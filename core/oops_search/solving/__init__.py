"""`solve`: from examples to a program, its Python, and how far to trust it."""
