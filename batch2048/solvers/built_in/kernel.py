"""The way into the compiled searches: it hands them one board after another, and writes down how each ended."""

import math
from dataclasses import fields
from typing import Annotated

import numpy as np

from batch2048.board.boards import TILE_OF_CODE, Array, codes_of
from batch2048.compiling import entry_point, reads, writes
from batch2048.compiling.vectors import address_of
from batch2048.solvers.built_in import workspace
from batch2048.solvers.built_in.common.clock import TIMER, end_board, nanoseconds, now
from batch2048.solvers.built_in.common.entries import ENTRY, LONGEST_PATH, open_entry
from batch2048.solvers.built_in.fast.deepen import deepen
from batch2048.solvers.built_in.fast.plan import hurry_for
from batch2048.solvers.built_in.plain import search_plainly
from batch2048.solvers.interface import BLANKS, OK, TIMEOUT, Outcomes, Step, Stop, Texts, Work

_FIELDS = "tile", "bound", "searched", "nodes", "seconds", "status", "shortest"
_OUTCOME = np.dtype([(name, BLANKS[name].dtype) for name in _FIELDS], align=True)
_STEP_FIELDS = [each.name for each in fields(Step)]


def solve(work: Work, stop: Stop, deepens: bool, backtracks: bool) -> Outcomes:
    boards = work.boards
    entries = np.zeros(len(boards), ENTRY)
    entries["size"] = boards.sizes
    entries["depth"] = boards.depths
    entries["any_moves"] = work.any_moves
    entries["shortest"] = deepens  # it starts from the empty path, and knows at each step
    if work.time_limit < math.inf:
        entries["hurry"] = hurry_for(work.time_limit)
    if boards.targets is not None:
        entries["goal"] = codes_of(boards.targets)
    if work.step:
        for name, value in vars(work.step).items():
            entries[name] = value

    found = np.empty(len(boards), _OUTCOME)
    bounds = np.zeros(len(boards) + 1, np.int32)
    search = workspace.borrow()
    limits = nanoseconds(work.per_board), nanoseconds(work.time_slice)
    count = solve_boards(boards.cells, entries, found, bounds, search, stop.flag, TIMER, *limits, deepens, backtracks)
    moves = Texts(bounds[: count + 1], search["text"][0, : bounds[count]].tobytes())
    workspace.spare.append(search)
    found = found[:count]
    outcomes = Outcomes(count, {name: found[name] for name in _FIELDS} | {"moves": moves})
    may_go_on = deepens and not work.step and work.per_board < work.time_limit
    if may_go_on and np.count_nonzero(outcomes["status"]):  # OK is 0, and this is the quickest test for one board
        _note_pauses(entries, outcomes)
    return outcomes


def _note_pauses(entries: Array, outcomes: Outcomes) -> None:
    """The entry of a board that was cut off still holds the step that was under way."""
    steps = entries[_STEP_FIELDS]
    for row in np.flatnonzero(outcomes["status"] == TIMEOUT):
        steps["nodes"][row] = outcomes["nodes"][row]
        outcomes["paused"][row] = Step(*steps[row].item())


@entry_point
def solve_boards(
    cells: Annotated[Array, reads(np.uint8, 3)],
    entries: Annotated[Array, writes(ENTRY)],
    outcomes: Annotated[Array, writes(_OUTCOME)],
    bounds: Annotated[Array, writes(np.int32)],
    searches: Annotated[Array, writes(workspace.SEARCH)],
    stop: Annotated[Array, writes(np.bool_)],
    timer: int,
    per_board: int,
    time_slice: int,
    deepens: bool,
    backtracks: bool,
) -> int:
    """Returns how many boards it had time for, and room in the text. The first always starts."""
    search = searches[0]
    search.timer = timer
    search.stop = address_of(stop)
    search.per_board = per_board
    search.written = 0
    search.board_began = began = now(timer)
    for index, entry in enumerate(entries):
        if search.board_began - began > time_slice or stop[0] or search.written + LONGEST_PATH >= len(search.text):
            return index
        if entry.salt:  # the entries are subtrees of one board, and share its time
            search.per_board = per_board - (search.board_began - began)
        board = cells[index]
        open_entry(entry, board, search)
        if deepens:
            deepen(entry, board, search)
        else:
            search_plainly(entry, board, search, backtracks)

        outcome = outcomes[index]
        outcome.status = OK if entry.searched >= entry.depth else TIMEOUT
        outcome.tile = TILE_OF_CODE[entry.tile]
        outcome.bound = TILE_OF_CODE[entry.bound]
        outcome.shortest = entry.shortest
        outcome.searched = entry.searched
        outcome.nodes = search.nodes
        outcome.seconds = end_board(search) / 1e9
        search.written += entry.length
        bounds[index + 1] = search.written
        if entry.salt and entry.length:  # after a "yes", later subtrees are of no interest
            return index + 1
    return len(entries)
