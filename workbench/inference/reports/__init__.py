"""What fits say about a group, as tables, charts and notes."""
