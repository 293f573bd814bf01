"""Modes, intervals, evidence and group inference. These see only a batched log density, or its draws."""
