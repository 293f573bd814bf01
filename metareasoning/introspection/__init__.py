"""Meta-AQUA (Cox and Ram, 1999): a reader of stories that explains its own failures, and plans what to learn."""
