"""Solomonoff's experience: what has been solved, and the words and weights drawn from it."""
