"""Both vertical moves of one board at once.

Each lane of a vector follows one column. Reading it downward plays "up"; reading it upward plays "down",
and leaves it upside down. The vector's one half does the one and its other half the other, block by block.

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
from batch2048.compiling.vectors import bit_length, bits, larger, largest, load_halves, store, where, zeros32
from batch2048.solvers.built_in.common.clock import Record
from batch2048.solvers.built_in.fast.grid import BAND, BLOCK, COLUMNS, ROW, of_block
from batch2048.solvers.built_in.fast.long_hops import MERGED, long_hops

_LOW_HALF = (1 << COLUMNS) - 1


@inlined
def slide(board: int, heights: int, upward: int, play: Record, scratch: int) -> None:
    """Fills the play's grid, with the move "up" as its side `upward`. `scratch` has room for three blocks."""
    tiles, distances = scratch + BLOCK, scratch + 2 * BLOCK
    zero = triple = made = zeros32()
    new_heights = filled = tall = moved_lanes = block = 0
    while heights >> 8 * block:
        height = of_block(heights, block)
        end = height * ROW
        top = board + block * BLOCK
        bottom = top + end - ROW
        low, high, step = (bottom, top, -ROW) if upward else (top, bottom, ROW)

        # 1. Merge. Hops 1 and 2 trail behind in registers, and spill junk into the rows before `tiles`.
        latest = zero + MERGED
        distance = moved = hopped = hopped_before = zero
        has_1 = has_2 = zero  # masks of the distance's lowest bits
        row = 0
        while row < end:
            cell = load_halves(low, high)
            empty, merges, merged = cell == 0, cell == latest, cell + (MERGED + 1)
            triple = triple | (merged == latest)
            new_latest = where(merges, merged, cell | (latest & empty))
            made = larger(made, new_latest)
            vanishes = empty | merges
            distance = distance - vanishes
            moved = moved | (distance & ~empty)
            new_hopped = where(has_1 ^ vanishes, new_latest, latest)
            store(tiles + row - 3 * ROW, where(has_2, new_hopped, hopped_before))
            store(distances + row, distance)
            has_1, has_2 = has_1 ^ vanishes, has_2 ^ (has_1 & vanishes)
            latest, hopped, hopped_before = new_latest, new_hopped, hopped
            row, low, high = row + ROW, low + step, high - step
        store(tiles + end - 3 * ROW, where(has_2, latest, hopped_before))
        store(tiles + end - 2 * ROW, hopped)
        store(tiles + end - ROW, latest)
        for past in range(BAND - 1):
            store(distances + end + past * ROW, zero)

        # 2. Make the longer hops, and cut the columns to length.
        lengths = zero + height - distance
        long_hops(lengths, height, tiles, play.grid + block * BLOCK)

        # 3. Note the new shape. Both sides have the same.
        moved_lanes |= bits(moved > 0)
        new_heights |= largest(lengths) << 8 * block
        filled |= (bits(lengths > 0) & _LOW_HALF) << COLUMNS * block
        tall |= (bits(lengths > COLUMNS) & _LOW_HALF) << COLUMNS * block
        block += 1

    if block > 1:  # each block fell only to its own last row, so "down" may have moved tiles unseen
        moved_lanes |= 1 if upward else _LOW_HALF + 1
    play.moved = (moved_lanes & _LOW_HALF != 0) | (moved_lanes > _LOW_HALF) << 2
    play.heights, play.widths = new_heights, bit_length(filled) | bit_length(tall) << 8
    play.made = largest(made) - MERGED
    # Without a run of three equal tiles, each column ends with the same tiles in the same order whichever way it moves.
    play.twins = bits(triple) == 0
