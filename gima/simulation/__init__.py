"""A simulated study: its plan, sums, sampled trials, trends and tables."""
