"""The mass bound: a tile T in r moves needs the tiles of T / 2^r or more to sum to T or more.

A move at most doubles a tile, so smaller ones can't become part of T, and merging keeps the sum.
"""

from batch2048.board.boards import Array
from batch2048.compiling import inlined, int64
from batch2048.compiling.vectors import bit_length

CODES = 48  # room for every code, and the one above the largest


@inlined
def count_tiles(board: Array, height: int, width: int, counts: Array) -> int:
    """Adds to the count of each code, and returns the largest."""
    present = 1  # a bit for each code
    for row in range(height):
        for column in range(width):
            code = int64(board[row, column])
            counts[code] += 1
            present |= 1 << code
    return bit_length(present) - 1


@inlined
def weigh(counts: Array, top: int) -> None:
    """Turns the counts into *masses*: the sum of the tiles of each code or more."""
    total = 0
    for code in range(top, 0, -1):
        total += counts[code] << (code - 1)
        counts[code] = total


@inlined
def slack_for(masses: Array, target: int, moves: int) -> int:
    """How far the tiles that could become part of the target outweigh it. Below 0, it is out of reach."""
    return masses[max(target - moves, 1)] - (1 << (target - 1))


@inlined
def ceiling(masses: Array, top: int, depth: int) -> int:
    """The largest code that the bound allows."""
    code = top
    while slack_for(masses, code + 1, depth) >= 0:
        code += 1
    return code
