"""The transposition table: at which level of the search was this board met?

A board is known by a 128-bit key, the NH hash: the sum of (a + k1) * (b + k2) over its pairs of
64-bit words, with random constants k for each position. The products' low and high halves are summed apart.
A slot holds one board, and the newer wins. Each search adds its own *salt* to the key, so it never finds
another's boards, and nothing is ever cleared.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from batch2048.compiling import inlined
from batch2048.compiling.vectors import WORD, address_of, integer, load_word, operation
from batch2048.solvers.built_in.common.clock import Record
from batch2048.solvers.built_in.fast.grid import BLOCK, COLUMNS, ROW, blocks_in, of_block

SLOT = np.dtype(
    [("low", np.int64), ("high", np.int64), ("question", np.int32), ("level", np.uint16), ("prefix", np.uint16)],
    align=True,
)
MOST_SLOTS = 2**22
_FIRST_SLOT_BITS = 13
_FEWEST_SLOTS = 2**10
_ERA = 2**31  # questions that a slot can number; each era has keys of its own

_WIDE = ir.IntType(128)
_SPREAD = 0x2545F4914F6CDD1D  # odd, so multiplying by it carries every bit upward


@operation(integer)
def _high_product(builder: Any, left: Any, right: Any) -> Any:
    product = builder.mul(builder.zext(left, _WIDE), builder.zext(right, _WIDE))
    return builder.trunc(builder.lshr(product, _WIDE(64)), WORD)


@inlined
def slots_for(expected: int, limit: int) -> int:
    """The table grows with the search, because a small one stays in the CPU's cache."""
    slots = _FEWEST_SLOTS
    while slots < min(max(expected, 1 << min(limit, _FIRST_SLOT_BITS)), MOST_SLOTS):
        slots = min(8 * slots, MOST_SLOTS)
    return slots


@inlined
def met_before(search: Record, play: Record, side: int, level: int) -> bool:
    """Whether a shorter path reached this board, or an earlier one as long. If not, notes this one.

    Whatever follows this path could follow that one and be a better solution, so this one is
    dropped. That holds for a turned or mirrored copy as well, which has the same future.
    """
    search.look_ups += 1
    low = high = 0
    board, constants = play.grid + side * COLUMNS, address_of(search.constants)
    for block in range(blocks_in(play.heights)):
        for row in range(of_block(play.heights, block)):
            at = block * BLOCK + row * ROW
            left = load_word(board + at) + load_word(constants + at)
            right = load_word(board + at + 8) + load_word(constants + at + 8)
            low += left * right
            high += _high_product(left, right)
    slot = search.seen[((low ^ high) * _SPREAD >> 40) & (search.slots - 1)]
    era, question = divmod(search.question, _ERA)
    low += search.salt
    high += era
    if slot.low == low and slot.high == high:
        # An earlier question with the same prefix may have come by this very path.
        came_earlier = slot.question == question or slot.prefix < search.prefix
        if slot.level < level + came_earlier:
            return True
    slot.low, slot.high, slot.question, slot.level, slot.prefix = low, high, question, level, search.prefix
    return False
