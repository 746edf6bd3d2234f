"""How plugins are found, and what they can offer."""
