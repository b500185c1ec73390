"""A beam search: level by level, only the `width` most promising boards go on.

It proves nothing by failing, but any path that it finds is real, and one that reaches the mass bound's
ceiling proves the tile. A board's promise is the sum of tile x code. That is the game's score: each
merge adds the tile that it makes.
"""

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, inlined, int64
from batch2048.solvers.clock import Record, out_of_time
from batch2048.solvers.entries import keep_solution
from batch2048.solvers.fast.grid import BLOCK, COLUMNS, GRID, ROW, blocks_in, of_block
from batch2048.solvers.fast.plan import WIDEST_BEAM
from batch2048.solvers.fast.play import PLAY, take_branch
from batch2048.solvers.fast.seen import met_before
from batch2048.solvers.mass import CODES, count_tiles, slack_for, weigh

_LONGEST = 1000  # moves
_PATIENCE = 24  # moves without a better score, after which the beam is taken to be stuck
_CHILDREN = 4 * WIDEST_BEAM


def beam_memory() -> tuple[Array, ...]:
    """Grids and candidates, each for two levels; every level's origins; and masses."""
    rows = np.zeros((_CHILDREN * GRID // ROW, ROW), np.uint8)
    return (
        rows,
        np.zeros((2, _CHILDREN + 1), PLAY),
        np.zeros(_LONGEST * WIDEST_BEAM, np.uint16),
        np.zeros(CODES, np.int64),
    )


@compiled
def run_beam(
    entry: Record,
    root: Record,
    path: Array,
    text: Array,
    memory: tuple[Array, Array, Array, Array],
    seen: Array,
    state: Record,
    clock: Record,
    stop: Array,
) -> bool:
    """Keeps each larger tile that it finds in the entry. Returns whether the time sufficed."""
    rows, candidates, origins, masses = memory
    grids = int64(rows.ctypes.data)
    state.question += 1
    state.salt = state.question  # so that the table holds only what this beam has met
    candidates[0, 0] = root
    count, best_score, improved_at = 1, 0, 0
    for level in range(min(int64(entry.depth), _LONGEST)):
        parents, children, made = candidates[level & 1], candidates[~level & 1], 0
        for origin in range(0, 4 * count, 2):
            parent, axis = parents[origin >> 2], origin >> 1 & 1
            offset = ((level & 1) * _CHILDREN + origin) // 2 * GRID
            child = children[made]
            child.grid, child.turned = grids + offset, state.scratch + 2 * GRID
            take_branch(parent, 2 * parent.side + axis, child, state.scratch)
            clock.nodes += 2
            if out_of_time(clock, stop):
                return False

            # Both moves of an axis leave the same tiles.
            top = _weigh(child, rows[offset // ROW :], masses)
            if top > entry.tile:
                _trace(origins, entry.beam, level, origin, path)
                keep_solution(entry, top, path, level + 1, text)
                entry.shortest = False
                if top == entry.bound:
                    return True
            if slack_for(masses, entry.tile + 1, entry.depth - level - 1) < 0:
                continue
            score = 0
            for code in range(1, top + 1):
                score += masses[code]
            if score > best_score:
                best_score, improved_at = score, level
            for side in range(2):
                if child.moved >> 2 * side & 1 and not met_before(seen, state, child, side, level + 1):
                    child.side, child.score, child.origin = side, score, origin + side
                    made += 1
                    children[made] = child
                    child = children[made]

        count = _keep_best(children, int64(made), int64(entry.beam), int64(best_score))
        for place in range(count):
            origins[level * entry.beam + place] = children[place].origin
        if count == 0 or level - improved_at >= _PATIENCE:
            break
    return True


@inlined
def _weigh(play: Record, rows: Array, masses: Array) -> int:
    """Returns the largest code."""
    masses[:] = 0
    top = 0
    for block in range(blocks_in(play.heights)):
        width = min(of_block(play.widths, 0) - block * COLUMNS, COLUMNS)
        top = max(top, count_tiles(rows[block * BLOCK // ROW :], of_block(play.heights, block), width, masses))
    weigh(masses, top)
    return top


@compiled
def _keep_best(candidates: Array, count: int, width: int, best_score: int) -> int:
    """Moves the best to the front, in their order, and returns how many they are."""
    if count <= width:
        return count
    # Bisect for the lowest score that gets in: `width` or more reach `cutoff`, but only `above` reach `too_high`.
    cutoff, too_high, above = 0, best_score + 1, 0
    while too_high - cutoff > 1:
        middle, reaching = (cutoff + too_high) >> 1, 0
        for place in range(count):
            reaching += candidates[place].score >= middle
        if reaching >= width:
            cutoff = middle
        else:
            too_high, above = middle, reaching
    kept, ties = 0, width - above
    for place in range(count):
        score = candidates[place].score
        if score > cutoff or (score == cutoff and ties > 0):
            ties -= score == cutoff
            candidates[kept] = candidates[place]
            kept += 1
    return kept


@inlined
def _trace(origins: Array, width: int, level: int, origin: int, path: Array) -> None:
    path[level] = origin & 3
    for earlier in range(level - 1, -1, -1):
        origin = int64(origins[earlier * width + (origin >> 2)])
        path[earlier] = origin & 3
