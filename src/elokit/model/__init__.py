"""What happened: games, names, times and starting ratings. No rule lives here."""
