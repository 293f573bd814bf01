"""Run a cheap model first, and pass the input on while confidence is below a threshold."""
