"""Fit people's response times: item by item, by GIMA's cycles, or from totals alone."""
