"""Puzzle sets to order: boards are drawn and solved until enough of them fit.

Each batch has a seed of its own and is taken in its turn, so the set does not depend on who solves which.
"""

import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Boards
from batch2048.errors import UserError
from batch2048.puzzles.draw import Recipe, Span
from batch2048.puzzles.symmetry import symmetry_keys
from batch2048.rules import MOVES
from batch2048.runner.in_order import in_order
from batch2048.runner.progress import ProgressBar
from batch2048.solvers.built_in import FAST
from batch2048.solvers.first_moves import first_moves
from batch2048.solvers.on_the_spot import solve_now
from batch2048.values.board_format import format_boards

_MOST_CELLS = 2**16  # in a batch
_ANY_LENGTH = -1

# A length is given up after this much effort and this many boards without a find. Effort is counted in
# nodes of a 4 × 4 search, not in seconds, so that a busy machine makes the same set. It comes to a few seconds.
_PATIENCE = 60_000_000
_FEWEST_TRIES = 200
_EFFORT_PER_BOARD = 40


@dataclass(frozen=True)
class Wishes:
    recipe: Recipe
    seed: int
    lengths: Span | None
    distinct: bool
    unique_first_move: bool
    excluding: bool


def spelled(boards: Boards) -> pa.Table:
    """The column `board`. One of a single row gets brackets, or four cells would read back as a flat 2 × 2 board."""
    texts = pc.replace_substring_regex(format_boards(boards), "^[^/]* [^/]*$", r"[[\0]]")
    return pa.table({"board": texts.cast(pa.large_string())})


def solved(boards: Boards) -> pa.Table:
    outcomes = solve_now(FAST, boards)
    return pa.table(
        {
            "board": spelled(boards)[0],
            "expected": outcomes["tile"],
            "expected_moves": outcomes["moves"],
            "length": np.fromiter(map(len, outcomes["moves"]), np.int64),
            "nodes": outcomes["nodes"],
        }
    )


def chosen(wishes: Wishes, count: int, ruled_out: set[bytes], jobs: int | None, bar: ProgressBar) -> pa.Table:
    """Solved boards whose keys are not `ruled_out`. Raises UserError if some are too rare.

    A group is the boards of one length. Groups take turns, so the start of a set is as balanced as the whole.
    """
    groups = range(wishes.lengths[0], wishes.lengths[1] + 1) if wishes.lengths else [_ANY_LENGTH]
    wanted = Counter({group: len(range(turn, count, len(groups))) for turn, group in enumerate(groups)})
    found = Counter[int]()
    drawn = Counter[int]()  # the lengths of all boards
    effort = 0
    last_find = dict.fromkeys(groups, (0, 0))  # the effort and the boards drawn until then
    parts = []
    places = []  # of their rows in the set
    orders = ((number, list(wanted - found)) for number in itertools.count())
    with closing(in_order(partial(_draw_batch, wishes), orders, jobs)) as batches:
        while found != wanted:
            puzzles, fitting, batch_effort = next(batches)
            effort += batch_effort
            drawn.update(puzzles["length"].to_numpy().tolist())
            tries = drawn.total()
            rows = []
            for row, group, key in fitting:
                if found[group] < wanted[group] and key not in ruled_out:
                    if wishes.distinct:
                        ruled_out.add(key)
                    rows.append(row)
                    places.append(found[group] * len(groups) + group)
                    found[group] += 1
                    last_find[group] = effort, tries
            if rows:
                parts.append(puzzles.take(rows))
            bar.advance(len(rows), count)
            for group in wanted - found:
                effort_then, tries_then = last_find[group]
                if effort - effort_then > _PATIENCE and tries - tries_then >= _FEWEST_TRIES:
                    raise UserError(_shortage(wishes, wanted, found, drawn))
    return pa.concat_tables(parts).take(np.argsort(places))


def _draw_batch(wishes: Wishes, order: tuple[int, list[int]]) -> tuple[pa.Table, list[tuple[int, int, bytes]], int]:
    """The solved boards, the row, group and key of those that fit, and the effort.

    The first batches are small, since a few slow boards may be all that is wanted.
    """
    number, wanted_groups = order
    recipe = wishes.recipe
    side = recipe.sizes[1]
    area = side**2
    count = min(4 << min(number // 2, 16), _MOST_CELLS // area)
    boards = recipe.draw(np.random.default_rng([wishes.seed, number]), count)
    drawing_effort = count * (_EFFORT_PER_BOARD + area * (1 + (recipe.played or 0) // 2))

    puzzles = solved(boards)
    tiles, lengths, nodes = map(np.array, puzzles.select(["expected", "length", "nodes"]))
    solving_effort = int(nodes.sum()) * max(side, 4) // 4
    groups = lengths if wishes.lengths else np.full(count, _ANY_LENGTH)
    rows = np.flatnonzero(np.isin(groups, wanted_groups))
    if wishes.unique_first_move:
        rows = rows[np.isin(first_moves(boards[rows], tiles[rows], lengths[rows]), list(MOVES))]
    keys = symmetry_keys(boards[rows]) if wishes.distinct or wishes.excluding else itertools.repeat(b"")
    return puzzles, list(zip(rows.tolist(), groups[rows].tolist(), keys)), drawing_effort + solving_effort


def _shortage(wishes: Wishes, wanted: Counter[int], found: Counter[int], drawn: Counter[int]) -> str:
    counts = []
    for group in wanted - found:
        share = f"{found[group]:,} of {wanted[group]:,}"
        counts.append(share if group == _ANY_LENGTH else f"{share} of length {group}")
    if len(counts) > 8:
        counts[6:-1] = ["…"]
    remedies = ", or ".join(_remedies(wishes, wanted - found, found, drawn))
    return f"too few puzzles among {drawn.total():,} boards: only {', '.join(counts)}; try {remedies}"


def _remedies(wishes: Wishes, missing: Counter[int], found: Counter[int], drawn: Counter[int]) -> Iterator[str]:
    if missing & found:
        yield "a lower --count"
    if not wishes.lengths or missing & drawn:
        if wishes.distinct:
            yield "without --distinct"
        if wishes.excluding:
            yield "another --seed than that of the boards of --exclude"
        if wishes.unique_first_move:
            yield "without --unique-first-move"
    if wishes.lengths:
        yield f"another --length (those drawn had {min(drawn)} to {max(drawn)} moves)"
    size = "--shape" if wishes.recipe.shape else "--size"
    usual_length = max(drawn, key=drawn.__getitem__)
    if wishes.lengths and max(missing) < usual_length:
        yield f"shorter solutions, with a smaller {size} or --depth"
    else:
        source = "--fill, or another --max-tile" if wishes.recipe.played is None else "more moves after --played"
        yield f"richer boards, with a larger {size} or {source}"
