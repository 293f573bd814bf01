"""The passes over every trial. They import numba, so import them only to compute."""
