"""The memory that `fast` works in. It is kept from call to call, and lent to one thread at a time."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from batch2048.boards import Array
from batch2048.solvers.fast.beam import beam_memory
from batch2048.solvers.fast.depth_first import KEPT_PLAYS
from batch2048.solvers.fast.grid import GRID
from batch2048.solvers.fast.play import PLAY
from batch2048.solvers.fast.seen import FIRST_SLOT_BITS, MOST_SLOTS, SLOT
from batch2048.solvers.fast.small import SMALL_MEMORY

_FIELDS = (
    "constants",  # the address of the hash's constants
    "scratch",  # of three grids
    "slots",  # how much of the table is in use
    "look_ups",  # in it, on this board
    "salt",
    "prefix",
    "question",  # counts up over all boards
    "limit_mattered",  # whether more moves might have changed the answer
)
STATE = np.dtype([(name, np.int64) for name in _FIELDS])
_USUAL_LEVELS = 64
_QUESTIONS_BEFORE_RESET = 2**30  # a slot numbers them in 32 bits
_spare: list[tuple[int, tuple[Array, ...]]] = []  # each with the levels that it has room for


@contextmanager
def workspace(levels: int, _side: int) -> Iterator[tuple[Array, ...]]:
    try:
        room, arrays = _spare.pop()
    except IndexError:
        room, arrays = -1, ()
    if room < levels or arrays[0]["question"].item() > _QUESTIONS_BEFORE_RESET:
        room = max(levels, _USUAL_LEVELS)
        arrays = _allocate(room)
    yield arrays
    _spare.append((room, arrays))


def _allocate(levels: int) -> tuple[Array, ...]:
    """The system hands out the pages only as a search touches them."""
    plays, state = np.zeros(KEPT_PLAYS + levels + 1, PLAY), np.zeros(1, STATE)
    grids = _aligned((2 * len(plays) + 4) * GRID)
    plays["grid"] = grids.ctypes.data + 2 * GRID * np.arange(len(plays))
    plays["turned"] = plays["grid"] + GRID
    state["scratch"] = grids[-4 * GRID :].ctypes.data
    state["constants"] = grids[-GRID:].ctypes.data
    grids[-GRID:] = np.frombuffer(hashlib.shake_128(b"2048").digest(GRID), np.uint8)
    seen = np.zeros(MOST_SLOTS, SLOT)
    seen[: 1 << FIRST_SLOT_BITS : 128] = 0  # the first touch of a page is slow; bill no board for it
    return state, seen, grids, plays, _aligned(SMALL_MEMORY), *beam_memory()


def _aligned(size: int) -> Array:
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size]
