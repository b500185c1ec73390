"""The transposition table: at which level of the search was this board met?

A board is known by a 128-bit key, the NH hash: the sum of (a + k1) * (b + k2) over its pairs of
64-bit words, with random constants k for each position. A slot holds one board, and the newer wins.
Each search adds its own *salt* to the key, so it never finds another's boards, and nothing is ever cleared.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from batch2048.boards import Array
from batch2048.compiling import inlined
from batch2048.compiling.vectors import WORD, integer, load_word, operation
from batch2048.solvers.clock import Record
from batch2048.solvers.fast.grid import BLOCK, COLUMNS, ROW, blocks_in, of_block

SLOT = np.dtype(
    [("low", np.int64), ("high", np.int64), ("question", np.int32), ("level", np.uint16), ("prefix", np.uint16)]
)
MOST_SLOTS = 2**22
FIRST_SLOT_BITS = 13
_FEWEST_SLOTS = 2**10

_WIDE = ir.IntType(128)
_SPREAD = 0x2545F4914F6CDD1D  # odd, so multiplying by it carries every bit upward


@operation((integer, integer))
def _add_product(builder: Any, low: Any, high: Any, left: Any, right: Any) -> Any:
    total = builder.or_(builder.zext(low, _WIDE), builder.shl(builder.zext(high, _WIDE), _WIDE(64)))
    total = builder.add(total, builder.mul(builder.zext(left, _WIDE), builder.zext(right, _WIDE)))
    halves = builder.insert_value(ir.ArrayType(WORD, 2)(None), builder.trunc(total, WORD), 0)
    return builder.insert_value(halves, builder.trunc(builder.lshr(total, _WIDE(64)), WORD), 1)


@inlined
def slots_for(expected: int, limit: int) -> int:
    """The table grows with the search, because a small one stays in the CPU's cache."""
    slots = _FEWEST_SLOTS
    while slots < min(max(expected, 1 << min(limit, FIRST_SLOT_BITS)), MOST_SLOTS):
        slots = min(8 * slots, MOST_SLOTS)
    return slots


@inlined
def met_before(seen: Array, state: Record, play: Record, side: int, level: int) -> bool:
    """Whether a shorter path reached this board, or an earlier one as long. If not, notes this one.

    Whatever follows this path could follow that one and be a better solution, so this one is
    dropped. That holds for a turned or mirrored copy as well, which has the same future.
    """
    state.look_ups += 1
    low = high = 0
    board = play.grid + side * COLUMNS
    for block in range(blocks_in(play.heights)):
        for row in range(of_block(play.heights, block)):
            at = block * BLOCK + row * ROW
            left = load_word(board + at) + load_word(state.constants + at)
            right = load_word(board + at + 8) + load_word(state.constants + at + 8)
            low, high = _add_product(low, high, left, right)
    slot = seen[((low ^ high) * _SPREAD >> 40) & (state.slots - 1)]
    low += state.salt
    if slot.low == low and slot.high == high:
        # An earlier question with the same prefix may have come by this very path.
        came_earlier = slot.question == state.question or slot.prefix < state.prefix
        if slot.level < level + came_earlier:
            return True
    slot.low, slot.high, slot.question, slot.level, slot.prefix = low, high, state.question, level, state.prefix
    return False
