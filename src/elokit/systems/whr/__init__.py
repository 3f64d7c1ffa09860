"""Whole-History Rating: what each player's strength was at the time, in hindsight."""

from elokit.systems.whr.rules import Whr

__all__ = ["Whr"]
