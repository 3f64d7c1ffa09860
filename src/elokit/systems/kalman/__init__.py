"""A Kalman filter for each player, which learns from margins."""

from elokit.systems.kalman.rules import Kalman

__all__ = ["Kalman"]
