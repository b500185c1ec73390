"""The kernel of `fast`: for each board, it takes the steps that plan.py asks for."""

from typing import Annotated

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import entry_point, inlined, int64, reads, writes
from batch2048.solvers.clock import CLOCK, Record
from batch2048.solvers.entries import ENTRY, close_entry, keep_solution, may_start, open_entry
from batch2048.solvers.fast.beam import run_beam
from batch2048.solvers.fast.depth_first import ask
from batch2048.solvers.fast.plan import NO_PATH, OUT_OF_TIME, is_open, plan_step, resumes, tighten, wanted
from batch2048.solvers.fast.play import PLAY, place_root
from batch2048.solvers.fast.seen import SLOT, slots_for
from batch2048.solvers.fast.small import SMALL_LIMIT, TOO_LARGE, ask_small, place_small_root
from batch2048.solvers.fast.small_moves import SIDE
from batch2048.solvers.fast.workspace import STATE, workspace
from batch2048.solvers.mass import slack_for

__all__ = ["solve_boards", "workspace"]


@entry_point
def solve_boards(
    cells: Annotated[Array, reads(np.uint8, 3)],
    entries: Annotated[Array, writes(ENTRY)],
    text: Annotated[Array, writes(np.uint8)],
    clocks: Annotated[Array, writes(CLOCK)],
    stop: Annotated[Array, writes(np.bool_)],
    masses: Annotated[Array, writes(np.int64)],
    path: Annotated[Array, writes(np.int64)],
    states: Annotated[Array, writes(STATE)],
    seen: Annotated[Array, writes(SLOT)],
    grids: Annotated[Array, writes(np.uint8)],
    plays: Annotated[Array, writes(PLAY)],
    small_memory: Annotated[Array, writes(np.uint8)],
    beam_rows: Annotated[Array, writes(np.uint8, 2)],
    candidates: Annotated[Array, writes(PLAY, 2)],
    origins: Annotated[Array, writes(np.uint16)],
    beam_masses: Annotated[Array, writes(np.int64)],
) -> int:
    clock, state, beam_memory = clocks[0], states[0], (beam_rows, candidates, origins, beam_masses)
    written = int64(0)  # numba compiles a function once more for a plain constant
    for index in range(len(entries)):
        if not may_start(clock, stop, len(text) - written, path):
            return index
        entry, board = entries[index], cells[index]
        open_entry(entry, board, written, masses)
        if entry.size <= SIDE and not entry.salt:
            _solve_small(entry, board, masses, path, text, small_memory, clock)
        if is_open(entry):
            place_root(board, entry.size, grids, plays[0])
        salt, state.prefix, state.look_ups = entry.salt or state.question + 1, entry.prefix, 0

        while is_open(entry):
            if not entry.salt:
                plan_step(entry, clock.nodes)
            # The steps of one board must agree on the size, so they go by its nodes.
            state.slots = slots_for(entry.nodes or 4 * state.look_ups, entry.searched + 1)
            if entry.limit:
                target, length = wanted(entry), int64(NO_PATH)
                if slack_for(masses, target, int64(entry.limit)) >= 0:
                    spare = slack_for(masses, target, int64(entry.limit) - 1)  # the tiles above the threshold
                    state.salt = salt
                    retrace = int64(entry.length) if resumes(entry) else 0  # only a "yes" writes to `path`
                    length = ask(entry, target, spare, path, retrace, plays, seen, state, clock, stop)
                    if length == OUT_OF_TIME:
                        break
                    if length == NO_PATH and not state.limit_mattered:  # every reachable board was seen
                        entry.bound = target - 1
                _note_answer(entry, length, path, text)
            elif not run_beam(entry, plays[0], path, text, beam_memory, seen, state, clock, stop):
                break
            if entry.salt:
                break

        if wanted(entry) > entry.bound:
            entry.searched = entry.depth
        written = close_entry(entry, clock, text)
    return len(entries)


@inlined
def _solve_small(
    entry: Record, board: Array, masses: Array, path: Array, text: Array, memory: Array, clock: Record
) -> None:
    """Asks for the largest tile first, since its first "yes" comes with the shortest path."""
    place_small_root(board, entry.size, memory)
    limit = min(int64(entry.depth), SMALL_LIMIT)
    for target in range(int64(entry.bound), int64(entry.tile), -1):
        slack = slack_for(masses, target, limit)
        length = ask_small(target, limit, slack, path, memory, clock) if slack >= 0 else NO_PATH
        if length == TOO_LARGE:
            return
        if length != NO_PATH:
            keep_solution(entry, target, path, length, text)
            break
    entry.searched = limit
    tighten(entry)


@inlined
def _note_answer(entry: Record, length: int, path: Array, text: Array) -> None:
    if length == NO_PATH:
        entry.searched = entry.limit
    else:
        keep_solution(entry, wanted(entry), path, length, text)
        entry.shortest, entry.first_within = length == entry.searched + 1, entry.limit
        if wanted(entry) > entry.tile:  # within one more move, nothing beats this tile
            entry.searched += 1
    tighten(entry)
