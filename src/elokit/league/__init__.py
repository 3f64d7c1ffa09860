"""A ledger of facts in a database, and the ratings derived from it."""
