"""Large sources, read from start to end a batch at a time."""
