"""The official ratings of backgammon, Go, table tennis, Scrabble and Pokémon Showdown: a file for each rulebook."""
