"""Antiderivatives, as sums of terms that a search finds, with coefficients that are solved for."""
