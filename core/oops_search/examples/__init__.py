"""Examples of a function, and how they are read from what users type, save or pass."""
