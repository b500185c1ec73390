"""The mass bound: a tile T in r moves needs the tiles of T / 2^r or more to sum to T or more.

A move at most doubles a tile, so smaller ones can't become part of T, and merging keeps the sum.
"""

from batch2048.boards import Array
from batch2048.compiling import compiled, inlined, int64

CODES = 48  # room for every code, and the one above the largest


@compiled
def weigh(board: Array, height: int, width: int, masses: Array) -> int:
    """Fills `masses` with the sum of the tiles of each code or more. Returns the largest code."""
    for code in range(CODES):
        masses[code] = 0
    top = 0
    for row in range(height):
        for column in range(width):
            code = int64(board[row, column])
            masses[code] += 1
            top = max(top, code)
    total = 0
    for code in range(top, 0, -1):
        total += masses[code] << (code - 1)
        masses[code] = total
    return top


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
