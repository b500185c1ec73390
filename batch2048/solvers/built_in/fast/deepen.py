"""The search of `fast` on one board: it takes the steps that plan.py asks for."""

from batch2048.board.boards import Array
from batch2048.compiling import inlined, int64
from batch2048.solvers.built_in.common.clock import Record
from batch2048.solvers.built_in.common.entries import LONGEST_PREFIX, keep_solution
from batch2048.solvers.built_in.common.mass import slack_for
from batch2048.solvers.built_in.fast.beam import run_beam
from batch2048.solvers.built_in.fast.depth_first import ask, usual_look_ups
from batch2048.solvers.built_in.fast.plan import (
    NO_PATH,
    OUT_OF_TIME,
    is_open,
    note_no,
    plan_step,
    resumes,
    tighten,
    wanted,
)
from batch2048.solvers.built_in.fast.play import place_root
from batch2048.solvers.built_in.fast.seen import slots_for
from batch2048.solvers.built_in.fast.small import SMALL_LIMIT, TOO_LARGE, ask_small, place_small_root
from batch2048.solvers.built_in.fast.small_moves import SIDE


@inlined
def deepen(entry: Record, board: Array, search: Record) -> None:
    is_planned = entry.limit > 0 or entry.beam > 0  # the first step, by a search that this one goes on with
    if entry.size <= SIDE and not is_planned:
        _solve_small(entry, board, search)
    if is_open(entry):
        place_root(board, entry.size, search)
    salt = entry.salt or search.question + 1
    search.prefix = entry.prefix
    search.look_ups = 0

    while is_open(entry):
        if not is_planned:
            plan_step(entry, entry.nodes + search.nodes)
        is_planned = False
        # The tasks of one board must agree on the size, so they can't go by their own look-ups.
        expected = min(entry.nodes, usual_look_ups(int64(entry.limit))) if entry.salt else 4 * search.look_ups
        search.slots = slots_for(expected, entry.searched + 1)
        if entry.limit:
            target, length = int64(entry.target), int64(NO_PATH)
            if slack_for(search.masses, target, int64(entry.limit)) >= 0:
                search.salt = salt
                length = ask(entry, target, _moves_to_retrace(entry, search.path), search)
                if length == OUT_OF_TIME:
                    break
                if length == NO_PATH and not search.limit_mattered:  # every reachable board was seen
                    entry.bound = target - 1
            _note_answer(entry, length, search)
        elif not run_beam(entry, search):
            break
        if entry.salt:
            break

    if wanted(entry) > entry.bound:
        entry.searched = entry.depth


@inlined
def _solve_small(entry: Record, board: Array, search: Record) -> None:
    """Asks for the largest tile first, since its first "yes" comes with the shortest path."""
    place_small_root(board, entry.size, search)
    limit = min(int64(entry.depth), SMALL_LIMIT)
    for target in range(int64(entry.bound), int64(entry.tile), -1):
        slack = slack_for(search.masses, target, limit)
        length = ask_small(target, limit, slack, search) if slack >= 0 else NO_PATH
        if length == TOO_LARGE:
            return
        if length != NO_PATH:
            keep_solution(entry, target, length, search)
            break
    entry.searched = limit
    tighten(entry)


@inlined
def _moves_to_retrace(entry: Record, path: Array) -> int:
    """Leaves the path such that no earlier one can answer the question, and returns its length."""
    if entry.passed:
        for step in range(LONGEST_PREFIX):
            path[step] = entry.passed >> 2 * (LONGEST_PREFIX - 1 - step) & 3
        return LONGEST_PREFIX
    return int64(entry.length) if resumes(entry) else 0  # the solution is still there


@inlined
def _note_answer(entry: Record, length: int, search: Record) -> None:
    if length == NO_PATH:
        note_no(entry)
    else:
        keep_solution(entry, entry.target, length, search)
        entry.shortest, entry.first_within = length == entry.searched + 1, entry.limit
        if wanted(entry) > entry.tile:  # within one more move, nothing beats this tile
            entry.searched += 1
    tighten(entry)
