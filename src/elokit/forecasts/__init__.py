"""What is still to come: fixtures, the end of a season, and knockouts."""
