"""Both vertical moves of a grid at once.

Each lane of a vector follows one column. The low half reads 16 columns downward, which plays "up",
and the high half reads the same columns upward, which plays "down" and leaves it upside down.

One pass finds, for each cell, the latest tile and how far that has to travel. The tiles then
travel in hops of 1, 2, 4, 8 and 16 rows, by the bits of those distances:

    cell   latest  distance   hop 1   hop 2   cut to length
     2       2        0         2       4        4
     .       2        1         2       8        8
     2       4        2         4       8        .
     .       4        3         4       8        .
     8       8        3         8       8        .

(The picture shows tiles; the bytes are codes.) The distances need not travel with the tiles. They
grow by at most 1 a row, so a tile that has made its short hops lies on a row whose distance has the
same higher bits as its own. Nor is it overwritten: the row after it starts a new tile, so the row
one hop below has those same bits too.
"""

from batch2048.compiling import inlined
from batch2048.solvers.fast.grid import GRID, ROW
from batch2048.solvers.fast.vectors import (
    HALF,
    Vector,
    bits,
    choose,
    largest_in_low_half,
    load,
    load_halves,
    splat,
    store,
    store_halves,
)

_MERGED = 0x40  # marks a tile that may not merge again; codes stay below it
_CODE = _MERGED - 1

UP_CHANGED, DOWN_CHANGED, TRIPLE = 1, 2, 4


@inlined
def slide(grid: int, height: int, width: int, up: int, down: int, scratch: int) -> tuple[int, int]:
    """Writes both results, and returns their height and flags. `scratch` has room for two grids.

    TRIPLE says that some column has three equal tiles in a run. Without one, each column ends with
    the same tiles in the same order whichever way it moves.
    """
    new_height = changed = triples = 0
    end = height * ROW
    for lane in range(0, width, HALF):
        lengths, moved, triple = _merge(grid + lane, end, scratch)
        _travel(scratch, end)
        row_number = splat(0)
        for row in range(0, end, ROW):
            tiles = load(scratch + row) & splat(_CODE) & (lengths > row_number)
            store_halves(up + lane + row, down + lane + row, tiles)
            row_number = row_number + splat(1)
        new_height = max(new_height, largest_in_low_half(lengths))
        changed |= moved
        triples |= triple
    flags = UP_CHANGED * (changed & 0xFFFF != 0) | DOWN_CHANGED * (changed >> HALF != 0)
    return new_height, flags | TRIPLE * (triples != 0)


@inlined
def _merge(grid: int, end: int, scratch: int) -> tuple[Vector, int, int]:
    """Writes `latest` and `distance`. Returns the columns' new lengths, and two sets of lanes."""
    zero, mark = splat(0), splat(_MERGED + 1)
    latest = splat(_MERGED)
    distance = moved = triple = zero
    for row in range(0, end, ROW):
        cell = load_halves(grid + row, grid + end - ROW - row)
        empty = cell == zero
        merges = cell == latest
        triple = triple | (cell + mark == latest)
        latest = (cell + (merges & mark)) | (latest & empty)
        distance = distance - (empty | merges)
        moved = moved | (distance & ~empty)
        store(scratch + row, latest)
        store(scratch + GRID + row, distance)
    return splat(end // ROW) - distance, bits(moved > zero), bits(triple)


@inlined
def _travel(scratch: int, end: int) -> None:
    for bit in range(5):
        hop = ROW << bit
        for row in range(scratch, scratch + end - hop, ROW):
            store(row, choose(load(row + hop + GRID), bit, load(row + hop), load(row)))
