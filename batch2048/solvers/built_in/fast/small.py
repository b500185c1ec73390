"""One question on a board of 4 x 4 or less, asked breadth-first, with the cuts of depth_first.py but no table.

Breadth-first, the first path found is the shortest and first whatever the limit, so there is no need to
deepen. And a small board's move is cheaper than a mispredicted branch, so this search has next to none.
It plays every move of every queued board, and only then picks the children that join the queue:

    queue      . 0 | 4 6 | 9 10 13 | ...      level by level, each in the order L, R, U, D
    place      0 1   2 3   4  5  6

The board at place p has the children 4p to 4p + 3, so a child's number names its parent and its move:
13 is move 1 of place 3, and 6 is move 2 of place 1, the root. So 13 is the board after UR.

Slack is counted in tiles of the threshold, so it halves from level to level.
"""

import numpy as np

from batch2048.board.boards import Array
from batch2048.compiling import compiled, inlined, int64
from batch2048.compiling.vectors import (
    address_of,
    as_bytes,
    as_numbers,
    bit_count,
    bits,
    constant,
    load_halves,
    lowest_bit,
    picking,
    store,
    store_halves,
    two_numbers,
    unsigned,
    zeros32,
)
from batch2048.solvers.built_in.common.clock import Record
from batch2048.solvers.built_in.common.mass import CODES
from batch2048.solvers.built_in.fast.plan import NO_PATH
from batch2048.solvers.built_in.fast.small_moves import CELLS, MERGED, SIDE, SLID, STILL, play

TOO_LARGE = -3
SMALL_LIMIT = 24  # moves; slack stays below 2^(moves + 3), and must fit a quad
_MOST_PLACES = 4096  # past that, transpositions are many, and the general search has a table
MOST_CHILDREN = 4 * (_MOST_PLACES + 8)

# A child *demands* of each next move that its effect be more than this. Without a twin, more than STILL.
# The first twin's next move on the same axis must merge, and the second twin may play none.
_demands_of_twins = constant(
    [
        *(SLID, SLID, STILL, STILL),
        *(MERGED, MERGED, STILL, STILL),
        *(STILL, STILL, SLID, SLID),
        *(STILL, STILL, MERGED, MERGED),
    ]
)
_spread = picking([lane // 4 if lane % 4 == 0 else CELLS for lane in range(CELLS)])  # the bytes of a number, as numbers

# For each set of moves, given as bits: the moves as 16-bit numbers, in one word.
_LISTED = (
    np.array([([move for move in range(4) if moves >> move & 1] + [0] * 4)[:4] for moves in range(16)], np.uint16)
    .view(np.int64)[:, 0]
    .copy()
)
_ADDS_BYTES = 0x01010101  # times this, a number has the sum of its bytes in the highest
_IN_ALL_FOUR = 0x0001_0001_0001_0001


@inlined
def place_small_root(board: Array, size: int, search: Record) -> None:
    """As child 0. Empty lines change nothing about which tiles meet, so a smaller board is padded."""
    search.small_boards[0] = 0
    for row in range(size):
        for column in range(size):
            search.small_boards[0, row * SIDE + column] = board[row, column]


@compiled
def ask_small(target: int, limit: int, slack: int, search: Record) -> int:
    """Returns the length of the path, NO_PATH or TOO_LARGE."""
    queue, slacks, demands = search.small_queue, search.small_slacks, search.small_demands
    boards = address_of(search.small_boards)
    exponent = target - limit - 1  # of the first threshold
    slacks[0] = slack >> exponent if exponent >= 0 else slack << -exponent

    start, end = int64(1), int64(2)
    for level in range(limit):
        if end > _MOST_PLACES:
            search.nodes += 4 * (start - 1)
            return TOO_LARGE
        code = target - limit + level
        threshold, place, tail = code if code > 0 else CODES, start, end
        while place < end:
            # At the end of a level, the vector's high half may have to repeat its low half.
            paired = int64(place + 1 < end)
            low, high = queue[unsigned(place)], queue[unsigned(place + paired)]
            parents = load_halves(boards + CELLS * low, boards + CELLS * high)
            children, effect, largest, unmerged, twins = play(parents, threshold)
            slack_left = two_numbers(slacks[low], slacks[high]) - (as_numbers(unmerged) * _ADDS_BYTES >> 24)
            demanded = _spread(two_numbers(demands[low], demands[high]), zeros32())
            alive = bits((effect > demanded) & ~slack_left)

            first = 4 * place
            for move in range(4):
                store_halves(boards + CELLS * (first + move), boards + CELLS * (first + 4 + move), children[move])
            store(address_of(slacks) + 4 * first, slack_left >> 1)
            store(address_of(demands) + 4 * first, as_bytes(twins) & _demands_of_twins())
            tail = _enqueue(queue, tail, first, alive & 15)
            tail = _enqueue(queue, tail, first + 4, alive >> 4 & -paired)
            lines = bits(largest == target)
            if lines:
                search.nodes += 4 * (place + paired)
                _trace(queue, first + lowest_bit(lines) // SIDE, level, search.path)
                return level + 1
            place += 2
        start, end = end, tail
        if start == end:
            break
    search.nodes += 4 * (start - 1)
    return NO_PATH


@inlined
def _trace(queue: Array, child: int, level: int, path: Array) -> None:
    for step in range(level, -1, -1):
        path[step], child = child & 3, int64(queue[child >> 2])


@inlined
def _enqueue(queue: Array, tail: int, first_child: int, moves: int) -> int:
    store(address_of(queue) + 2 * tail, _LISTED[moves] + first_child * _IN_ALL_FOUR)
    return tail + bit_count(moves)
