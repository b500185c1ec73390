"""Both vertical moves of a grid at once.

Each lane of a vector follows one column. Reading it downward plays "up"; reading it upward plays "down",
and leaves it upside down. Up to 16 columns, the vector's low half does the one and its high half the other.
A wider grid takes a pass for each.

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

from batch2048.compiling import inlined, int64
from batch2048.compiling.vectors import (
    Vector,
    bits,
    choose,
    halves_in_use,
    largest,
    load_halves,
    splat,
    store,
    where,
    zeros16,
    zeros32,
)
from batch2048.solvers.fast.grid import BAND, BLOCK, GRID, ROW
from batch2048.solvers.fast.long_hops import MERGED, long_hops

# Bit 0 of the flags says that "up" changed the grid, and bit 1 that "down" did. TRIPLE says that
# some column has a run of three equal tiles. Without one, each column ends with the same tiles in
# the same order whichever way it moves.
TRIPLE = 4


@inlined
def slide(grid: int, height: int, width: int, up: int, down: int, scratch: int) -> tuple[int, int]:
    """Writes both results, and returns their height and flags. `scratch` has room for four grids."""
    last_row, tiles, bands = grid + (height - 1) * ROW, scratch + GRID, (height + BAND - 1) // BAND
    if max(width, height) <= BLOCK // 2:  # taller ones are rare, and more code would take longer to compile
        return _slide_both_ways(zeros16(), grid, height, up, down, tiles)
    if width <= BLOCK:
        return _slide_both_ways(zeros32(), grid, height, up, down, tiles)
    flags = 0
    for side in range(2):
        start, step, result = (last_row, -ROW, down) if side else (grid, ROW, up)
        lengths, found = _merge(zeros32(), height, start, step, start + BLOCK, step, tiles)
        flags |= (found & TRIPLE) | (found & 3 != 0) << side
        for place in range(BAND):
            long_hops(lengths - splat(lengths, place), bands, tiles + place * ROW, result + place * ROW)
    return largest(lengths), flags


@inlined
def _slide_both_ways(zero: Vector, grid: int, height: int, up: int, down: int, tiles: int) -> tuple[int, int]:
    lengths, flags = _merge(zero, height, grid, int64(ROW), grid + (height - 1) * ROW, int64(-ROW), tiles)
    for place in range(BAND):
        row, bands = place * ROW, (height + BAND - 1) // BAND
        long_hops(lengths - splat(zero, place), bands, tiles + row, up + row, down + row)
    return largest(lengths), flags


@inlined
def _merge(
    zero: Vector, height: int, low: int, low_step: int, high: int, high_step: int, tiles: int
) -> tuple[Vector, int]:
    """The first pass. Each half reads from its address on. Returns the columns' new lengths, and the flags."""
    end, distances = height * ROW, tiles + GRID

    # Hops 1 and 2 trail behind in registers, and spill junk into the rows before `tiles`.
    mark, latest = splat(zero, MERGED + 1), splat(zero, MERGED)
    distance = moved = triple = hopped = hopped_before = zero
    row = 0
    while row < end:
        cell = load_halves(zero, low, high)
        empty, merges, merged = cell == zero, cell == latest, cell + mark
        triple = triple | (merged == latest)
        new_latest = where(merges, merged, where(empty, latest, cell))
        new_distance = distance - (empty | merges)
        moved = where(empty, moved, new_distance)
        new_hopped = choose(new_distance, 0, new_latest, latest)
        store(tiles + row - 3 * ROW, choose(distance, 1, new_hopped, hopped_before))
        store(distances + row, new_distance)
        latest, distance, hopped, hopped_before = new_latest, new_distance, new_hopped, hopped
        row, low, high = row + ROW, low + low_step, high + high_step
    store(tiles + end - 3 * ROW, choose(distance, 1, latest, hopped_before))
    store(tiles + end - 2 * ROW, hopped)
    store(tiles + end - ROW, latest)
    for past in range(BAND - 1):
        store(distances + end + past * ROW, zero)
    return splat(zero, height) - distance, halves_in_use(moved > zero) | TRIPLE * (bits(triple) != 0)
