"""From bytes to the text of each record."""
