"""Elo, with every option that the presets need."""
