"""A beam search: level by level, only the `width` most promising boards go on.

It proves nothing by failing, but any path that it finds is real, and one that reaches the mass bound's
ceiling proves the tile. A board's promise is the sum of tile x code. That is the game's score: each
merge adds the tile that it makes.
"""

from batch2048.board.boards import Array
from batch2048.compiling import compiled, inlined, int64
from batch2048.compiling.vectors import address_of
from batch2048.solvers.built_in.common.clock import Record, out_of_time
from batch2048.solvers.built_in.common.entries import keep_solution
from batch2048.solvers.built_in.common.mass import count_tiles, slack_for, weigh
from batch2048.solvers.built_in.fast.depth_first import KEPT_PLAYS
from batch2048.solvers.built_in.fast.grid import COLUMNS, GRID, blocks_in, of_block
from batch2048.solvers.built_in.fast.plan import WIDEST_BEAM
from batch2048.solvers.built_in.fast.play import take_branch
from batch2048.solvers.built_in.fast.seen import met_before

LONGEST_BEAM = 1000  # moves
MOST_CANDIDATES = 4 * WIDEST_BEAM
_PATIENCE = 24  # moves without a better score, after which the beam is taken to be stuck


@compiled
def run_beam(entry: Record, search: Record) -> bool:
    """Keeps each larger tile that it finds in the entry. Returns whether the time sufficed."""
    candidates, origins, masses = search.candidates, search.origins, search.beam_masses
    scratch = address_of(search.scratch)
    search.question += 1
    search.salt = search.question  # so that the table holds only what this beam has met
    candidates[0, 0] = search.plays[0]
    count, best_score, improved_at = 1, 0, 0
    for level in range(min(int64(entry.depth), LONGEST_BEAM)):
        parents, children, made = candidates[level & 1], candidates[~level & 1], 0
        for origin in range(0, 4 * count, 2):
            parent, axis = parents[origin >> 2], origin >> 1 & 1
            cells = search.grids[2 * KEPT_PLAYS + ((level & 1) * MOST_CANDIDATES + origin) // 2]
            child = children[made]
            child.grid, child.turned = address_of(cells), scratch + 2 * GRID
            take_branch(parent, 2 * parent.side + axis, child, scratch)
            search.nodes += 2
            if out_of_time(search):
                return False

            # Both moves of an axis leave the same tiles.
            top = _weigh(child, cells, masses)
            if top > entry.tile:
                _trace(origins, entry.beam, level, origin, search.path)
                keep_solution(entry, top, level + 1, search)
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
                if child.moved >> 2 * side & 1 and not met_before(search, child, side, level + 1):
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
def _weigh(play: Record, cells: Array, masses: Array) -> int:
    """Returns the largest code."""
    masses[:] = 0
    top = 0
    for block in range(blocks_in(play.heights)):
        width = min(of_block(play.widths, 0) - block * COLUMNS, COLUMNS)
        top = max(top, count_tiles(cells[block], of_block(play.heights, block), width, masses))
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
