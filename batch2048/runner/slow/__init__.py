"""A board that outlasts its first try."""
