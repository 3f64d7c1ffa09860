"""The rules of the boards that count points. The counting itself is in `elokit.boards`."""
