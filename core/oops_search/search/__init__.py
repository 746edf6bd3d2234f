"""Levin search over programs that grow as they run."""
