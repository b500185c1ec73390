"""A beam search: level by level, only the most promising branches are taken.

It proves nothing by failing, but any path that it finds is real, and one that reaches the mass bound's
ceiling proves the tile. A path's *score* is the worth of all its merges (gains.py). That is known of a branch before it
is taken, so each play *offers* its branches, and only the best offers become the next level's plays:

    plays     0           1           2
    offers    0  2  1  3  4  .  5  7  .  .  9  11      4 x place + branch, less those that a cut rules out
    picked       2  1           5                      the *origins* of the next plays 0, 1 and 2
"""

from batch2048.board.boards import Array
from batch2048.compiling import compiled, inlined, int64
from batch2048.compiling.vectors import address_of, unsigned
from batch2048.solvers.built_in.common.clock import Record, out_of_time
from batch2048.solvers.built_in.common.entries import keep_solution
from batch2048.solvers.built_in.common.mass import slack_for
from batch2048.solvers.built_in.fast.depth_first import KEPT_PLAYS, test_axis, without_repeats, without_twins
from batch2048.solvers.built_in.fast.gains import MOST_SCORE, gains
from batch2048.solvers.built_in.fast.grid import GRID, size_of
from batch2048.solvers.built_in.fast.plan import NODES_PER_PLAY, width_at
from batch2048.solvers.built_in.fast.play import ALL_BRANCHES, FIRST_AXIS, FIRST_SIDE, facing, take_branch
from batch2048.solvers.built_in.fast.seen import slots_for

LONGEST_BEAM = 1000  # moves
MOST_ORIGINS = 2**23  # of all levels together
_ROOM = 32 * 2**20  # bytes for the grids of one level. Two levels lie where the deep plays of a question would
_PATIENCE = 24  # moves without a better score, after which the beam is taken to be stuck


@compiled
def run_beam(entry: Record, search: Record) -> bool:
    """Keeps each larger tile that it finds in the entry. Returns whether the time sufficed."""
    target, scratch = entry.tile + 1, address_of(search.scratch)
    search.question += 1
    search.salt = search.question  # so that the table holds only what this beam has met
    search.slots = slots_for(int64(entry.beam), 0)

    search.beam_plays[0, 0] = search.plays[0]
    root = search.beam_plays[0, 0]
    root.to_visit, root.score = FIRST_SIDE, 0
    root.spares[:] = slack_for(search.masses, target, entry.depth - 1)
    search.offered = search.level_starts[0] = 0
    _offer(entry, root, 0, target, int64(entry.depth), search)
    fitting, best_score, improved_at = _ROOM // GRID, 0, 0

    for level in range(min(int64(entry.depth), LONGEST_BEAM)):
        # 1. Pick the best offers.
        start = search.level_starts[level]
        origins = search.origins[start:]
        count = _pick_best(min(width_at(entry, level), fitting, MOST_ORIGINS - start), origins, search)
        if count == 0 or level - improved_at > _PATIENCE:
            break
        search.offered, search.level_starts[level + 1] = 0, start + count

        parents, children = search.beam_plays[level & 1], search.beam_plays[~level & 1]
        grids, used = address_of(search.grids[2 * KEPT_PLAYS]) + (level & 1) * _ROOM, 0
        for place in range(count):
            # 2. Take each. The grids lie end to end, and all share one place to be turned in.
            if used + GRID > _ROOM:
                break
            origin = int64(origins[unsigned(place)])
            parent, branch, play = parents[unsigned(origin >> 2)], origin & 3, children[unsigned(place)]
            parent.is_turned = False
            play.grid, play.turned = grids + used, scratch + 2 * GRID
            take_branch(parent, branch, play, scratch)
            used += size_of(play.heights)
            search.nodes += NODES_PER_PLAY
            if out_of_time(search):
                return False

            if play.made > entry.tile:
                _trace(origin, level, search)
                keep_solution(entry, play.made, level + 1, search)
                entry.shortest = False
                if play.made == entry.bound:
                    return True
            play.score = search.picked_scores[unsigned(place)]
            if play.score > best_score:
                best_score, improved_at = play.score, level

            # 3. Offer its branches, after the cuts of a question for the target.
            spare = parent.spares[unsigned(branch)]
            to_visit = without_twins(play, parent.onward[unsigned(branch)] & FIRST_SIDE * play.moved, spare)
            play.to_visit, play.spares[:] = without_repeats(play, to_visit, level + 1, search), spare
            _offer(entry, play, place, target, entry.depth - level - 1, search)
        fitting = _ROOM * count // used  # if the next grids are no larger than these
    return True


@inlined
def _offer(entry: Record, play: Record, place: int, target: int, moves_left: int, search: Record) -> None:
    threshold = target - moves_left + 1  # of the branches' boards
    play.onward[:] = ALL_BRANCHES
    for axis in range(2):
        if play.to_visit & FIRST_AXIS << axis and 0 < threshold < target:
            test_axis(play, axis, threshold, address_of(search.scratch))
        if play.to_visit & FIRST_AXIS << axis:
            grid, heights, _ = facing(play, axis)
            by_side = gains(grid, heights, int64(entry.bound))
            for side in range(2):
                branch, offer = 2 * side + axis, unsigned(search.offered)
                search.offers[offer], search.scores[offer] = 4 * place + branch, play.score + by_side[side]
                search.offered += play.to_visit >> branch & 1


@compiled
def _pick_best(width: int, origins: Array, search: Record) -> int:
    """Lists them in `origins` and their scores in `picked_scores`, in their order, and returns how many they are."""
    scores = search.scores[: search.offered]
    # Bisect for the lowest score that gets in: `width` or more reach `cutoff`, but only `above` reach `too_high`.
    cutoff, too_high, above = 0, MOST_SCORE, 0
    while len(scores) > width and too_high - cutoff > 1:
        middle, reaching = (cutoff + too_high) >> 1, 0
        for offer in range(len(scores)):
            reaching += scores[offer] >= middle
        if reaching >= width:
            cutoff = middle
        else:
            too_high, above = middle, reaching
    picked, ties = 0, width - above
    for offer in range(len(scores)):
        score = scores[offer]
        origins[unsigned(picked)], search.picked_scores[unsigned(picked)] = search.offers[offer], score
        picked += (score > cutoff) | ((score == cutoff) & (ties > 0))
        ties -= score == cutoff
    return picked


@inlined
def _trace(origin: int, level: int, search: Record) -> None:
    """A branch gives the axis of one move, and the side of the one before."""
    search.path[level] = 2 * (origin & 1)
    for earlier in range(level - 1, -1, -1):
        side = origin >> 1 & 1
        origin = int64(search.origins[search.level_starts[earlier] + (origin >> 2)])
        search.path[earlier] = 2 * (origin & 1) + side
