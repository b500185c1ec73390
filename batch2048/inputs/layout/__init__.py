"""What the first rows of a table say about all of it: its separator, its header and its board."""
