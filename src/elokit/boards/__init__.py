"""Boards that count: points, effort and scorecards."""
