"""What the first lines of a text say about all of it: its format, its separator, its header and its board."""
