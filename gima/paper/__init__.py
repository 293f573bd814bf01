"""The paper's published trials, its claims, and how they replicate."""
