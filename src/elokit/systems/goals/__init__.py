"""Attack and defence ratings that give score-lines."""

from elokit.systems.goals.rules import Goals

__all__ = ["Goals"]
