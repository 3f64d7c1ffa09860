"""The append-only log, and what is done with the whole of it: told in words, exported, restored and verified."""
