"""Working out how a sheet differs from the league. Nothing here writes: `writes/` does that."""
