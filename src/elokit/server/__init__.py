"""The HTTP API and the pages of a live league."""
