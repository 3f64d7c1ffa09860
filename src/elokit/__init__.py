"""elokit: results in, leaderboards with reasons out."""

__version__ = "0.1.0"
