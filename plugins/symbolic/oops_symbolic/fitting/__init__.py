"""The shortest description of measurements, as a formula with fitted constants."""
