"""Limits on input. Each is far above real use, and the manual states them all."""

CELL_LENGTH = 10_000
NAME_LENGTH = 500
SIDES_IN_A_GAME = 5_000
PLAYERS_IN_A_GAME = 10_000
JSON_DEPTH = 64
UNPACKED_BYTES = 8 * 2**30
LARGEST_NUMBER = 1e15  # Ratings, scores and settings: squares and sums of these stay finite.
