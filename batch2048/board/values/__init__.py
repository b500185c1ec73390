"""What a cell means: a number, or a board."""
