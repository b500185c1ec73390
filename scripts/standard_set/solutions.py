"""Every solution of a board that needs all its moves, with measurements of each move.

A board is a row of codes here, as in batch2048/board/boards.py. A *node* is a board that can be reached, and its
*level* is the fewest moves to it. Where no move is to spare, a solution goes down one level with each move.
"""

import numpy as np
from numba import njit

from batch2048.board.boards import Array

MOST_NODES = 30_000
MOST_SOLUTIONS = 24  # a board with more forces little

# The merits by which a search may judge a node. More is better.
SCORE, EMPTY_CELLS, TOP, TOP_THEN_EMPTY_CELLS, PAIRS, PAIRS_AND_EMPTY_CELLS, OUTLOOK = range(7)
MERITS = 7

# What is measured of a move, and of the node that it leads to.
MOVE = 0  # its place in LRUD
MERGES = 1
GROWTH = 2  # of the largest tile, in doublings
TILES = 3
EQUAL_NEIGHBOURS = 4
TOP_TILES = 5  # how many are the largest
CHANGED_CELLS = 6
TOP_STAYS = 7  # whether a largest tile is where one was
TOP_IN_A_CORNER = 8
MERGE_LAG = 9  # doublings from the largest tile that the move makes to the largest of all
TOP_LAG = 10  # doublings to the largest tile of the level
TILES_LAG = 11  # tiles more than the fewest of the level
LEVEL_GROWTH = 12  # of the largest tile of the level
LEVEL_MERGES = 13  # by how much the fewest tiles of the level fell
RIVAL_LAG = 14  # doublings from the best tile after a first move that loses to the answer
NODES = 15  # in all
SIZE = 16
TRIPLES = 17  # lines in which a third equal tile is left over
LINES_WITH_TWO_MERGES = 18
MERGES_OVER_A_GAP = 19
MERGES_BESIDE_THEIR_LIKE = 20  # the new tile ends next to an equal one
BETTER_SIBLINGS = 21  # one for each merit
BETTER_IN_LEVEL = BETTER_SIBLINGS + MERITS  # likewise
MEASUREMENTS = BETTER_IN_LEVEL + MERITS


@njit(cache=True)
def measured_solutions(board: Array, size: int, depth: int) -> Array:
    """By solution, move and measurement. It is empty if there are too many nodes or solutions."""
    cells, children, level_starts = _explore(board, size, depth)
    if len(cells) > MOST_NODES:
        return np.zeros((0, depth, MEASUREMENTS), np.int32)
    merits = _merits(cells, children, size)
    reach = _reach(merits[:, TOP], children, level_starts)
    solutions = _solutions(children, level_starts, reach)

    rival = 0
    for child in children[0]:
        if reach[child] < reach[0]:
            rival = max(rival, reach[child])

    measured = np.zeros((len(solutions), depth, MEASUREMENTS), np.int32)
    for number, moves in enumerate(solutions):
        parent = 0
        for step, move in enumerate(moves):
            node = children[parent, move]
            into = measured[number, step]
            into[MOVE] = move
            into[RIVAL_LAG] = reach[0] - rival
            into[NODES] = len(cells)
            into[SIZE] = size
            _measure_move(cells[parent], cells[node], size, into)
            _measure_lines(cells[parent].reshape(size, size), move, into)
            last_level = merits[level_starts[step] : level_starts[step + 1]]
            level = merits[level_starts[step + 1] : level_starts[step + 2]]
            _measure_standing(merits[node], merits[children[parent]], level, last_level, into)
            parent = node
    return measured


@njit(cache=True)
def _explore(board: Array, size: int, depth: int) -> tuple[Array, Array, Array]:
    """Breadth first. A node of the last level is its own child."""
    cells = np.empty((MOST_NODES + 5, size * size), np.int8)
    children = np.empty((MOST_NODES + 5, 4), np.int32)
    level_starts = np.zeros(depth + 2, np.int64)
    cells[0] = board
    numbers = {_key(cells[0]): 0}
    count = 1
    for level in range(depth + 1):
        level_starts[level + 1] = count
        for node in range(level_starts[level], count):
            children[node] = node
            if level == depth or count > MOST_NODES:
                continue
            for move in range(4):
                _play(cells[node], cells[count], size, move)
                children[node, move] = numbers.setdefault(_key(cells[count]), count)
                if children[node, move] == count:
                    count += 1
    return cells[:count], children[:count], level_starts


@njit(cache=True)
def _key(cells: Array) -> int:
    key = np.int64(0)
    for code in cells:
        key = (37 * key + np.int64(code)) % 2**57
    return int(key)


@njit(cache=True)
def _play(before: Array, after: Array, size: int, move: int) -> None:
    along, across = (1, size) if move < 2 else (size, 1)
    step = -along if move % 2 else along
    after[:] = 0
    for line in range(size):
        wall = line * across + (size - 1) * along * (move % 2)
        free = wall
        may_merge = False
        for offset in range(size):
            code = before[wall + offset * step]
            if code and may_merge and after[free - step] == code:
                after[free - step] += 1
                may_merge = False
            elif code:
                after[free] = code
                free += step
                may_merge = True


@njit(cache=True)
def _equal_neighbours(cells: Array, size: int) -> int:
    pairs = 0
    for row in range(size):
        for place in range(row * size, (row + 1) * size):
            if cells[place] and place + 1 < (row + 1) * size and cells[place] == cells[place + 1]:
                pairs += 1
            if cells[place] and row + 1 < size and cells[place] == cells[place + size]:
                pairs += 1
    return pairs


@njit(cache=True)
def _merits(cells: Array, children: Array, size: int) -> Array:
    merits = np.zeros((len(cells), MERITS), np.int64)
    for node, merit in enumerate(merits):
        for code in cells[node]:
            merit[SCORE] += np.int64(code) << code  # the game's score, but for a constant and a factor
            merit[EMPTY_CELLS] += code == 0
            merit[TOP] = max(merit[TOP], code)
        merit[TOP_THEN_EMPTY_CELLS] = 100 * merit[TOP] + merit[EMPTY_CELLS]
        merit[PAIRS] = _equal_neighbours(cells[node], size)
        merit[PAIRS_AND_EMPTY_CELLS] = merit[PAIRS] + 2 * merit[EMPTY_CELLS]
    for node, merit in enumerate(merits):
        for child in children[node]:
            merit[OUTLOOK] = max(merit[OUTLOOK], merits[child, SCORE])
    return merits


@njit(cache=True)
def _reach(tops: Array, children: Array, level_starts: Array) -> Array:
    """The largest tile at or below each node."""
    reach = tops.copy()
    for level in range(len(level_starts) - 2, -1, -1):
        for node in range(level_starts[level], level_starts[level + 1]):
            for child in children[node]:
                if child >= level_starts[level + 1]:
                    reach[node] = max(reach[node], reach[child])
    return reach


@njit(cache=True)
def _solutions(children: Array, level_starts: Array, reach: Array) -> Array:
    """Their moves."""
    depth = len(level_starts) - 2
    paths = [(np.int64(0), np.zeros(depth, np.int64))]
    for step in range(depth):
        longer = []
        for node, moves in paths:
            for move, child in enumerate(children[node]):
                if child >= level_starts[step + 1] and reach[child] == reach[0]:
                    moves[step] = move
                    longer.append((np.int64(child), moves.copy()))
        if len(longer) > MOST_SOLUTIONS:
            return np.zeros((0, depth), np.int64)
        paths = longer
    solutions = np.zeros((len(paths), depth), np.int64)
    for number, (_, moves) in enumerate(paths):
        solutions[number] = moves
    return solutions


@njit(cache=True)
def _measure_move(before: Array, after: Array, size: int, into: Array) -> None:
    top = after.max()
    into[TILES] = np.count_nonzero(after)
    into[MERGES] = np.count_nonzero(before) - into[TILES]
    into[GROWTH] = top - before.max()
    into[EQUAL_NEIGHBOURS] = _equal_neighbours(after, size)
    largest_made = 0
    surplus = np.zeros(top + 1, np.int64)
    for place, code in enumerate(after):
        surplus[code] += 1
        surplus[before[place]] -= 1
        into[CHANGED_CELLS] += code != before[place]
        if code == top:
            into[TOP_TILES] += 1
            into[TOP_STAYS] |= before[place] == top
            into[TOP_IN_A_CORNER] |= place in (0, size - 1, size * (size - 1), size * size - 1)
    for code in range(1, top + 1):
        if surplus[code] > 0:
            largest_made = code
    if largest_made:
        into[MERGE_LAG] = top - largest_made


@njit(cache=True)
def _measure_lines(before: Array, move: int, into: Array) -> None:
    """The places where the rules are easily got wrong."""
    for number in range(len(before)):
        line = before[number].copy() if move < 2 else before[:, number].copy()
        line = line[::-1].copy() if move % 2 else line
        places = np.flatnonzero(line)
        tiles = np.append(line[places], np.zeros(3, line.dtype))
        merges = 0
        at = 0
        while at < len(places):
            if tiles[at] == tiles[at + 1]:
                merges += 1
                into[TRIPLES] += tiles[at] == tiles[at + 2] != tiles[at + 3]
                into[MERGES_OVER_A_GAP] += places[at + 1] > places[at] + 1
                into[MERGES_BESIDE_THEIR_LIKE] += tiles[at + 2] == tiles[at] + 1
                at += 1
            at += 1
        into[LINES_WITH_TWO_MERGES] += merges >= 2


@njit(cache=True)
def _measure_standing(own: Array, siblings: Array, level: Array, last_level: Array, into: Array) -> None:
    """All are merits."""
    for merit in range(MERITS):
        for sibling in siblings:
            into[BETTER_SIBLINGS + merit] += sibling[merit] > own[merit]
        for other in level:
            into[BETTER_IN_LEVEL + merit] += other[merit] > own[merit]
    top = level[:, TOP].max()
    most_empty = level[:, EMPTY_CELLS].max()
    into[TOP_LAG] = top - own[TOP]
    into[TILES_LAG] = most_empty - own[EMPTY_CELLS]
    into[LEVEL_GROWTH] = top - last_level[:, TOP].max()
    into[LEVEL_MERGES] = most_empty - last_level[:, EMPTY_CELLS].max()
