"""The arithmetic of each kind of board, on clean frames."""
