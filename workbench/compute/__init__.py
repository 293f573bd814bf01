"""Compiled loops, threads and random streams."""
