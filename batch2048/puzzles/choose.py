"""Puzzle sets to order: boards are drawn and solved until enough of them fit.

Each batch has a seed of its own and is taken in its turn, so the set does not depend on who solves which.
"""

import itertools
from collections import Counter
from contextlib import closing
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Boards
from batch2048.board.rules import MOVES
from batch2048.board.values.board_format import format_boards
from batch2048.errors import UserError
from batch2048.pool.in_order import in_order
from batch2048.puzzles.draw import draw
from batch2048.puzzles.symmetry import symmetry_keys
from batch2048.puzzles.wishes import Wishes
from batch2048.reports.document.wording import and_more
from batch2048.runner.progress import ProgressBar
from batch2048.solvers.built_in.first_moves import first_moves
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.on_the_spot import solve_now

_MOST_CELLS = 2**16  # in a batch

# A length is given up after this much effort and this many boards without a find. Effort is counted in
# nodes of a 4 × 4 search, not in seconds, so that a busy machine makes the same set. It comes to a few seconds.
_PATIENCE = 60_000_000
_FEWEST_TRIES = 200
_EFFORT_PER_BOARD = 40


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
            "length": list(map(len, outcomes["moves"])),
            "nodes": outcomes["nodes"],
        }
    )


def chosen(wishes: Wishes, ruled_out: set[bytes], bar: ProgressBar) -> pa.Table:
    """Solved boards whose keys are not `ruled_out`. Raises UserError if some are too rare.

    A group is the boards of one length, or all boards if any will do. Groups take turns, so the start of a set is as
    balanced as the whole.
    """
    shortest, longest = wishes.length or (0, 0)
    groups = range(shortest, longest + 1)
    wanted = Counter(itertools.islice(itertools.cycle(groups), wishes.count))
    found = Counter[int]()
    drawn = Counter[int]()  # the lengths of all boards
    effort = 0
    last_find = dict.fromkeys(groups, (0, 0))  # the effort and the boards drawn until then
    parts = []
    places = []  # of their rows in the set
    orders = ((number, list(wanted - found)) for number in itertools.count())
    with closing(in_order(partial(_draw_batch, wishes), orders, wishes.jobs)) as batches:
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
            bar.advance(len(rows), wishes.count)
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
    side = wishes.size[1]
    area = side**2
    count = min(4 << min(number // 2, 16), _MOST_CELLS // area)
    boards = draw(wishes, np.random.default_rng([wishes.seed, number]), count)
    drawing_effort = count * (_EFFORT_PER_BOARD + area * (1 + (wishes.played or 0) // 2))

    puzzles = solved(boards)
    tiles, lengths, nodes = map(np.array, puzzles.select(["expected", "length", "nodes"]))
    solving_effort = int(nodes.sum()) * max(side, 4) // 4
    groups = lengths if wishes.length else np.zeros(count, int)
    rows = np.flatnonzero(np.isin(groups, wanted_groups))
    if wishes.unique_first_move:
        rows = rows[np.isin(first_moves(boards[rows], tiles[rows], lengths[rows]), list(MOVES))]
    keys = symmetry_keys(boards[rows]) if wishes.distinct or wishes.excluding else itertools.repeat(b"")
    return puzzles, list(zip(rows.tolist(), groups[rows].tolist(), keys)), drawing_effort + solving_effort


def _shortage(wishes: Wishes, wanted: Counter[int], found: Counter[int], drawn: Counter[int]) -> str:
    missing = wanted - found
    form = "{:,} of {:,} of length {}" if wishes.length else "{:,} of {:,}"
    counts = [form.format(found[group], wanted[group], group) for group in missing]
    shown = ", ".join(and_more(counts[:6], len(counts)))

    were_drawn = missing & drawn or not wishes.length  # so that another wish ruled them out
    are_too_long = wishes.length and max(missing) < drawn.most_common()[0][0]
    size = "--shape" if wishes.shape else "--size"
    source = "--fill, or another --max-tile" if wishes.played is None else "more moves after --played"
    remedies = {
        "a lower --count": missing & found,
        "without --distinct": were_drawn and wishes.distinct,
        "another --seed than that of the boards of --exclude": were_drawn and wishes.excluding,
        "without --unique-first-move": were_drawn and wishes.unique_first_move,
        f"another --length (those drawn had {min(drawn)} to {max(drawn)} moves)": wishes.length,
        f"shorter solutions, with a smaller {size} or --depth": are_too_long,
        f"richer boards, with a larger {size} or {source}": not are_too_long,
    }
    advice = ", or ".join(filter(remedies.get, remedies))
    return f"too few puzzles among {drawn.total():,} boards: only {shown}; try {advice}"
