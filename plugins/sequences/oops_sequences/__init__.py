"""Integer sequences: their instructions, ways to explain them, and `oops mine`.

Nothing is imported here, because `oops --help` loads `command` and must stay quick.
"""
