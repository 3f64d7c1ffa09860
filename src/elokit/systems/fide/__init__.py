"""FIDE's standard, rapid and blitz ratings. Clauses are those of Handbook B.02 of March 2024."""

from elokit.systems.fide.rules import Fide

__all__ = ["Fide"]
