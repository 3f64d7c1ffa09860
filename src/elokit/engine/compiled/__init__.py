"""Compiling the replay loop. All use of numba, and of its private interfaces, is in this folder."""
