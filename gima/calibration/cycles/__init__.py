"""Fit the simulator's cycle duration, learning rate and influence to times."""
