"""Prune a search, in which only the best run counts."""
