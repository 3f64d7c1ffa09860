"""How a league is kept: SQL, the schema, its migrations and typed rows."""
