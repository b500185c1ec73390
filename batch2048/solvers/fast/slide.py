"""Both vertical moves of a grid at once.

Each lane of a vector follows one column. The low half reads 8 or 16 columns downward, which plays "up",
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
from batch2048.solvers.fast.grid import BLOCK, GRID, ROW
from batch2048.solvers.fast.vectors import (
    Vector,
    bits,
    choose,
    halves_in_use,
    largest_in_low_half,
    load,
    load_halves,
    splat,
    store,
    store_halves,
    zeros16,
    zeros32,
)

_MERGED = 0x40  # marks a tile that may not merge again; codes stay below it
_CODE = _MERGED - 1

# Bit 0 of the flags says that "up" changed the grid, and bit 1 that "down" did. TRIPLE says that
# some column has a run of three equal tiles. Without one, each column ends with the same tiles in
# the same order whichever way it moves.
TRIPLE = 4


@inlined
def slide(grid: int, height: int, width: int, up: int, down: int, scratch: int) -> tuple[int, int]:
    """Writes both results, and returns their height and flags. `scratch` has room for three grids."""
    new_height = flags = lane = 0
    while width - lane > BLOCK // 2:
        longest, seen = _slide_block(zeros32(), grid + lane, height, up + lane, down + lane, scratch)
        new_height, flags, lane = max(new_height, longest), flags | seen, lane + BLOCK
    if lane < width:
        longest, seen = _slide_block(zeros16(), grid + lane, height, up + lane, down + lane, scratch)
        new_height, flags = max(new_height, longest), flags | seen
    return new_height, flags


@inlined
def _slide_block(zero: Vector, grid: int, height: int, up: int, down: int, scratch: int) -> tuple[int, int]:
    end, tiles, distances = height * ROW, scratch + GRID, scratch + 2 * GRID

    # Merge. Hops 1 and 2 trail behind in registers, and spill junk into the rows before `tiles`.
    mark, latest = splat(zero, _MERGED + 1), splat(zero, _MERGED)
    distance = moved = triple = hopped = hopped_before = zero
    row = 0
    while row < end:
        cell = load_halves(zero, grid + row, grid + end - ROW - row)
        empty, merges = cell == zero, cell == latest
        triple = triple | (cell + mark == latest)
        new_latest = (cell + (merges & mark)) | (latest & empty)
        new_distance = distance - (empty | merges)
        moved = moved | (new_distance & ~empty)
        new_hopped = choose(new_distance, 0, new_latest, latest)
        store(tiles + row - 3 * ROW, choose(distance, 1, new_hopped, hopped_before))
        store(distances + row, new_distance)
        latest, distance, hopped, hopped_before = new_latest, new_distance, new_hopped, hopped
        row += ROW
    store(tiles + end - 3 * ROW, choose(distance, 1, latest, hopped_before))
    store(tiles + end - 2 * ROW, hopped)
    store(tiles + end - ROW, latest)

    for bit in range(2, 5):
        hop, at = ROW << bit, tiles
        while at + hop < tiles + end:
            store(at, choose(load(zero, at + hop + GRID), bit, load(zero, at + hop), load(zero, at)))
            at += ROW

    lengths = left = splat(zero, height) - distance
    row = 0
    while row < end:
        store_halves(up + row, down + row, load(zero, tiles + row) & splat(zero, _CODE) & (left > zero))
        left, row = left - splat(zero, 1), row + ROW
    return largest_in_low_half(lengths), halves_in_use(moved > zero) | TRIPLE * (bits(triple) != 0)
