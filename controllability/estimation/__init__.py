"""Fitting the learners to one participant's trials."""
