"""What the cells of a column mean. Each distinct text is parsed once."""
