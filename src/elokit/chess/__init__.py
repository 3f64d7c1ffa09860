"""Tournament reports, performance ratings, norms and pairings."""
