"""How the search keeps a board: as a *grid* of 32 rows of 32 bytes, found by its address.

A grid is turned so that its last move went up, toward row 0. Its tiles then hang from the top, and
only `height` rows and `width` lanes are in use:

             width                  Empty rows and columns change nothing about which tiles meet,
           ┌───────┐                so a grid shrinks as its tiles merge.
    height │3 1 4 2│0 0 ...
           │1 5 0 3│0 0 ...         Lanes past the width are 0 up to the next multiple of 16,
           │2 0 0 0│0 0 ...         and rows past the height up to the next multiple of 4.
           └───────┘                Other bytes may hold anything.

The root has had no move. So its columns may have gaps, and its lanes are 0 all the way from the width to 32.
"""

ROW = 32
GRID = 32 * ROW
BLOCK = 16  # lanes that are worked on together
BAND = 4  # rows that long_hops.py works on together
