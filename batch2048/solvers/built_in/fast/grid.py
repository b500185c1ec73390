"""How the search keeps boards: two to a *grid*, which is found by its address.

The two are what the opposite moves of one axis made of one board, so they have the same tiles and the same
shape. Each is turned so that its move went up, toward row 0, and a vector holds a row of both:

               side 0        side 1
             ┌─────────┐   ┌─────────┐
             │3 1 4 2 0│...│2 5 4 3 0│...       heights 3, widths 4
             │1 5 0 3 0│...│1 1 0 2 0│...
             │2 0 0 0 0│...│3 0 0 0 0│...
             └─────────┘   └─────────┘

That is a *block*: 32 rows of 16 columns a side. A second block follows, for columns 16 to 31. Each has a height of
its own, and the second is low or empty after a few moves, as the tiles gather in a corner. `heights` is one number
with a byte for each block, and `widths` is the same for the transposed grid.

Empty rows and columns change nothing about which tiles meet, so a grid shrinks as its tiles merge. The row past an
odd height is 0, and later rows may hold anything. The root has had no move, so its columns may have gaps.
"""

from batch2048.compiling import inlined

COLUMNS = 16
ROW = 2 * COLUMNS
BLOCK = 32 * ROW
GRID = 2 * BLOCK
BAND = 4  # rows that long_hops.py works on together


@inlined
def of_block(heights: int, block: int) -> int:
    return heights >> 8 * block & 0xFF


@inlined
def size_of(heights: int) -> int:
    """The bytes from a grid's start to the end of its last row, or of the empty one past an odd height."""
    last = blocks_in(heights) - 1
    return last * BLOCK + (of_block(heights, last) + 1 & ~1) * ROW


@inlined
def blocks_in(heights: int) -> int:
    return 1 + (heights > 0xFF)
