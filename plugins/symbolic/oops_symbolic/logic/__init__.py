"""Propositional proofs by condensed detachment."""
