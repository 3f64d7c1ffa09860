"""US Chess ratings, after Glickman and Doan, "The US Chess Rating System"."""

from elokit.systems.us_chess.rules import UsChess

__all__ = ["UsChess"]
