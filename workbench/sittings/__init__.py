"""Sittings, in which real people do a task in a browser. An app of its own, for its tables."""
