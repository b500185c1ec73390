"""Tables to bytes, and bytes to files."""
