"""For those who write plugins: a package to start from, and a check of the result."""
