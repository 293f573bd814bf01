"""The experiments on confidence ratings."""
