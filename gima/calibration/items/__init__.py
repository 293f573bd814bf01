"""The item model: lognormal times (van der Linden, 2006) joined to two-parameter logistic answers (2007)."""
