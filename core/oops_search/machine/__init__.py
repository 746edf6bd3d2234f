"""The stack machine, written once in plain Python. `oops_search.kernel` compiles the same code."""
