"""Rating games that arrive in batches, in memory that grows with the players and not with the games."""
