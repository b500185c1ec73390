"""Puzzle sets to order: boards are drawn and solved until enough of them fit.

Each batch has a seed of its own and is taken in its turn, so the set does not depend on who solves which.
"""

import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array, Boards
from batch2048.board.rules import MOVES
from batch2048.board.values.board_format import format_boards
from batch2048.errors import UserError
from batch2048.options import spelled
from batch2048.pool.in_order import in_order
from batch2048.puzzles.draw import draw
from batch2048.puzzles.symmetry import symmetry_keys
from batch2048.puzzles.wishes import Wishes
from batch2048.reports.document.wording import and_more
from batch2048.runner.progress import ProgressBar
from batch2048.runner.saving.pieces import column_of
from batch2048.solvers.built_in.first_moves import first_moves
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.on_the_spot import solve_now

_MOST_CELLS = 2**16  # in a batch

# A length is given up after this much effort and this many boards without a find. Effort is counted in
# nodes of a 4 × 4 search, not in seconds, so that a busy machine makes the same set. It comes to a few seconds.
_PATIENCE = 60_000_000
_FEWEST_TRIES = 200
_EFFORT_PER_BOARD = 40


class _Batch(NamedTuple):
    puzzles: pa.Table  # those that fit
    groups: Array
    keys: list[bytes] | None  # of their symmetry, if any board may be ruled out
    drawn: Counter[int]  # the lengths of all its boards
    effort: int


def unsolved(boards: Boards) -> pa.Table:
    """The column `board`. One of a single row gets brackets, or four cells would read back as a flat 2 × 2 board."""
    texts = format_boards(boards)
    heights, widths = boards.rows_and_columns().T
    is_one_row = (heights == 1) & (widths > 1)
    if is_one_row.any():
        texts = pc.if_else(is_one_row, pc.binary_join_element_wise("[[", texts, "]]", ""), texts)
    return pa.table({"board": texts.cast(pa.large_string())})


def solved(boards: Boards) -> pa.Table:
    outcomes = solve_now(FAST, boards)
    moves = column_of(outcomes, "moves")
    return pa.table(
        {
            "board": unsolved(boards)["board"],
            "expected": outcomes["tile"],
            "expected_moves": moves,
            "length": pc.binary_length(moves),
            "nodes": outcomes["nodes"],
        }
    )


def chosen(wishes: Wishes, ruled_out: set[bytes], bar: ProgressBar) -> list[pa.Table]:
    """For each group, solved boards whose keys are not `ruled_out`. Raises UserError if some are too rare.

    A group is the boards of one length, or all boards if any will do.
    """
    shortest, longest = wishes.length or (0, 0)
    groups = range(shortest, longest + 1)
    each, spare = divmod(wishes.count, len(groups))
    wanted = Counter(dict.fromkeys(groups, each)) + Counter(groups[:spare])
    found = Counter[int]()
    drawn = Counter[int]()
    effort = 0
    last_find = dict.fromkeys(groups, (0, 0))  # the effort and the boards drawn until then
    parts: dict[int, list[pa.Table]] = {group: [] for group in wanted}
    orders = ((number, list(wanted - found)) for number in itertools.count())
    with closing(in_order(partial(_draw_batch, wishes), orders, wishes.jobs)) as batches:
        while found != wanted:
            batch = next(batches)
            effort += batch.effort
            drawn.update(batch.drawn)
            tries = drawn.total()
            for group, lacking in (wanted - found).items():
                rows = _allowed(batch, group, lacking, ruled_out, wishes.distinct)
                if rows:
                    parts[group].append(batch.puzzles.take(rows))
                    found[group] += len(rows)
                    last_find[group] = effort, tries
                bar.advance(len(rows), wishes.count)
            for group in wanted - found:
                effort_then, tries_then = last_find[group]
                if effort - effort_then > _PATIENCE and tries - tries_then >= _FEWEST_TRIES:
                    raise UserError(_shortage(wishes, wanted, found, drawn))
    return list(map(pa.concat_tables, parts.values()))


def in_turns(groups: list[pa.Table], rows_at_once: int) -> Iterator[pa.Table]:
    """A row of each group, again and again, so that the start of a set is as balanced as the whole."""
    turns_at_once = max(rows_at_once // len(groups), 1)
    for start in range(0, len(groups[0]), turns_at_once):
        slices = [group[start : start + turns_at_once] for group in groups]
        turns = np.concatenate([np.arange(len(rows)) for rows in slices])
        yield pa.concat_tables(slices).take(np.argsort(turns, kind="stable"))


def _allowed(batch: _Batch, group: int, most: int, ruled_out: set[bytes], distinct: bool) -> list[int]:
    """The first rows of that group that are not ruled out. If boards must be `distinct`, theirs are from now on.

    Images of a board have its length, so it does not matter which group is asked first.
    """
    rows = np.flatnonzero(batch.groups == group).tolist()
    if batch.keys is None:
        return rows[:most]
    allowed: list[int] = []
    for row in rows:
        key = batch.keys[row]
        if key in ruled_out:
            continue
        allowed.append(row)
        if distinct:
            ruled_out.add(key)
        if len(allowed) == most:
            break
    return allowed


def _draw_batch(wishes: Wishes, order: tuple[int, list[int]]) -> _Batch:
    """The first batches are small, since a few slow boards may be all that is wanted."""
    number, wanted_groups = order
    side = wishes.size[1]
    area = side**2
    count = min(4 << min(number // 2, 16), _MOST_CELLS // area)
    boards = draw(wishes, np.random.default_rng([wishes.seed, number]), count)
    drawing_effort = count * (_EFFORT_PER_BOARD + area * (1 + (wishes.played or 0) // 2))

    puzzles = solved(boards)
    tiles, lengths, nodes = (puzzles[name].to_numpy() for name in ("expected", "length", "nodes"))
    solving_effort = int(nodes.sum()) * max(side, 4) // 4
    groups = lengths if wishes.length else np.zeros(count, int)
    rows = np.flatnonzero(np.isin(groups, wanted_groups))
    if wishes.unique_first_move:
        rows = rows[np.isin(first_moves(boards[rows], tiles[rows], lengths[rows].astype(np.int64)), list(MOVES))]
    keys = symmetry_keys(boards[rows]).tolist() if wishes.distinct or wishes.excluding else None
    fitting = puzzles.drop_columns("nodes").take(rows)
    return _Batch(fitting, groups[rows], keys, Counter(lengths.tolist()), drawing_effort + solving_effort)


def _shortage(wishes: Wishes, wanted: Counter[int], found: Counter[int], drawn: Counter[int]) -> str:
    missing = wanted - found
    counts = []
    for group in missing:
        of_length = f" of length {group}" if wishes.length else ""
        counts.append(f"{found[group]:,} of {wanted[group]:,}{of_length}")
    shown = ", ".join(and_more(counts[:6], len(counts)))

    remedies = []
    if missing & found:
        remedies.append(f"a lower {spelled('count')}")
    if missing & drawn or not wishes.length:  # such boards were drawn, so another wish ruled them out
        if wishes.distinct:
            remedies.append(f"without {spelled('distinct', True)}")
        if wishes.excluding:
            remedies.append(f"another {spelled('seed')} than that of the boards of {spelled('exclude')}")
        if wishes.unique_first_move:
            remedies.append(f"without {spelled('unique_first_move', True)}")
    if wishes.length:
        remedies.append(f"another {spelled('length')} (those drawn had {min(drawn)} to {max(drawn)} moves)")
    size = spelled("shape" if wishes.shape else "size")
    [(usual_length, _)] = drawn.most_common(1)
    if wishes.length and max(missing) < usual_length:
        remedies.append(f"shorter solutions, with a smaller {size} or {spelled('depth')}")
    elif wishes.played is None:
        remedies.append(f"richer boards, with a larger {size} or {spelled('fill')}, or another {spelled('max_tile')}")
    else:
        remedies.append(f"richer boards, with a larger {size} or more moves after {spelled('played')}")
    return f"too few puzzles among {drawn.total():,} boards: only {shown}; try {', or '.join(remedies)}"
