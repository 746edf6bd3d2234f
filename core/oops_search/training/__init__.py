"""Training sequences, worked through by the Optimal Ordered Problem Solver."""
