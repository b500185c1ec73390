"""What the merges of a vertical move are worth to the beam. It plays neither move: both merge the same tiles.

A merge is worth the square root of its tile. Small tiles add little to the sum, but they stand between the large
ones, so clearing them counts for more than in the game's own score. A byte holds that worth, by the tile's *rank*:

    tile     bound / 2   bound / 4   bound / 8   ...   bound / 2^16, or less
    rank        15          14          13                0
    worth      255         180         128                1
"""

from typing import Any

from batch2048.compiling import inlined, operation
from batch2048.compiling.vectors import BYTES, INDEX, as_numbers, half_totals, larger, load, shuffle, zeros32
from batch2048.solvers.built_in.fast.grid import BLOCK, COLUMNS, ROW, of_block

_RANKS = 16
_MOST_WORTH = 255
MOST_SCORE = _MOST_WORTH * BLOCK  # a board has fewer merges in it than cells
_EVERY_OTHER_BYTE = 0x00FF00FF


@operation()
def _worth(builder: Any, ranks: Any) -> Any:
    """Written lane by lane. Most CPUs have one instruction for each half, and LLVM finds it."""
    worths = [round(_MOST_WORTH / 2 ** (steps / 2)) for steps in reversed(range(_RANKS))]
    table = shuffle(builder, BYTES(2 * worths), BYTES(0), range(_RANKS))
    halves = []
    for start in (0, COLUMNS):
        half, found = shuffle(builder, ranks, ranks, range(start, start + COLUMNS)), table.type(None)
        for lane in map(INDEX, range(COLUMNS)):
            worth = builder.extract_element(table, builder.extract_element(half, lane))
            found = builder.insert_element(found, worth, lane)
        halves.append(found)
    return shuffle(builder, halves[0], halves[1], range(ROW))


@inlined
def gains(grid: int, heights: int, bound: int) -> tuple[int, int]:
    """For each side. Every code must be below the bound."""
    zero = zeros32()
    totals = as_numbers(zero)  # two sums of 16 bits in each number
    while heights:
        waiting = zero  # the latest tile, but 0 once it has merged
        row, end = grid, grid + of_block(heights, 0) * ROW
        while row < end:
            merged = zero
            for _ in range(2):  # two rows hold at most one merge
                cell = load(zero, row)
                merges = cell == waiting
                merged = merged | (cell & merges)
                waiting = (waiting & (merges | (cell == 0))) ^ cell  # a gap leaves it, and its equal cancels it
                row += ROW
            worth = as_numbers(_worth(larger(merged + (_RANKS - bound), zero)) & (merged > 0))
            totals = totals + (worth & _EVERY_OTHER_BYTE) + (worth >> 8 & _EVERY_OTHER_BYTE)
        grid, heights = grid + BLOCK, heights >> 8
    return half_totals((totals & 0xFFFF) + (totals >> 16))
