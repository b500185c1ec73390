"""The plain searches: depth first, each move on a fresh copy of the board.

`exhaustive`, the reference, plays all 4^depth sequences. `backtrack` turns back at a move that changes nothing.
"""

from batch2048.board.boards import Array
from batch2048.compiling import compiled
from batch2048.solvers.built_in.common.clock import Record, out_of_time
from batch2048.solvers.built_in.common.entries import keep_solution
from batch2048.solvers.built_in.scalar import UNCHANGED, slide_in_place


@compiled
def search_plainly(entry: Record, root: Array, search: Record, backtracks: bool) -> None:
    size, copies, path = entry.size, search.copies, search.path
    assert entry.depth < len(copies)
    for row in range(size):
        for column in range(size):
            copies[0, row * size + column] = root[row, column]
    level = 0
    path[0] = -1
    while level >= 0:
        path[level] += 1
        longest = entry.length - 1 if entry.tile == entry.goal else entry.depth  # only a shorter path beats the goal
        if level >= longest or path[level] == 4:
            level -= 1
            continue
        # Every path starts with the prefix.
        if level < entry.prefix_length and path[level] != entry.prefix >> 2 * (entry.prefix_length - 1 - level) & 3:
            continue
        before, board = copies[level], copies[level + 1]
        for cell in range(size * size):
            board[cell] = before[cell]
        made = slide_in_place(board, size, size, path[level])
        search.nodes += 1
        # Without a move that changes nothing, a sequence ends on the same board and is shorter.
        if made != UNCHANGED or not backtracks:
            level += 1
            # In L, R, U, D order, the first solution of a length is the one to keep.
            if made > entry.tile or (made == entry.tile and level < entry.length):
                keep_solution(entry, made, level, search)
            path[level] = -1
        if out_of_time(search):
            return
    entry.searched = entry.depth
    entry.shortest = True
    entry.bound = entry.tile
