"""Inversion and optimisation: searches whose verifier is a question of their caller."""
