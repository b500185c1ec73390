"""What the compiled searches share: what they know about a board, the mass bound, and the clock."""
