"""Bradley-Terry: one fit to all the games, for votes and other pools whose strengths do not change."""

from elokit.systems.bradley_terry.rules import BradleyTerry

__all__ = ["BradleyTerry"]
