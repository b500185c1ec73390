"""The default solver: vector moves, the mass bound and a transposition table. See docs/design.md."""
