"""Replays games under rules, and answers questions about the result."""
