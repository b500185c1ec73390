"""The game: its rules, many boards as arrays, and in values/ what a cell of text means."""
