"""The memory that `fast` works in. Each thread keeps its own from call to call."""

import hashlib
import threading

import numpy as np

from batch2048.boards import Array
from batch2048.solvers.fast.beam import beam_memory
from batch2048.solvers.fast.depth_first import KEPT_PLAYS
from batch2048.solvers.fast.grid import GRID
from batch2048.solvers.fast.node import NODE, PLAY, SCRATCH_GRIDS
from batch2048.solvers.fast.seen import FIRST_SLOT_BITS, MOST_SLOTS, SLOT
from batch2048.solvers.fast.small import SMALL_MEMORY

_FIELDS = (
    "constants",  # the address of the hash's constants
    "scratch",  # of a few grids
    "slots",  # how much of the table is in use
    "salt",
    "prefix",
    "question",  # counts up over all boards
    "limit_mattered",  # whether more moves might have changed the answer
)
_STATE = np.dtype([(name, np.int64) for name in _FIELDS])
_QUESTIONS_BEFORE_RESET = 2**30  # a slot numbers them in 32 bits
_kept = threading.local()


def workspace(levels: int, _side: int) -> tuple[Array, ...]:
    """The system hands out its pages only as a search touches them."""
    if getattr(_kept, "levels", -1) < levels or _kept.state["question"] > _QUESTIONS_BEFORE_RESET:
        plays, state = np.zeros(KEPT_PLAYS + levels + 1, PLAY), np.zeros(1, _STATE)
        first_child = 2 + SCRATCH_GRIDS  # grid 0 is the root
        grids = _aligned((first_child + 2 * len(plays)) * GRID)
        grids[GRID : 2 * GRID] = np.frombuffer(hashlib.shake_128(b"2048").digest(GRID), np.uint8)
        state["constants"], state["scratch"] = grids.ctypes.data + GRID, grids.ctypes.data + 2 * GRID
        plays["grids"] = grids.ctypes.data + (first_child + 2 * np.arange(len(plays))) * GRID
        _kept.levels, _kept.state, _kept.seen = levels, state, np.zeros(MOST_SLOTS, SLOT)
        _kept.others = grids, np.zeros(levels + 1, NODE), plays, _aligned(SMALL_MEMORY), *beam_memory()
        _kept.seen[: 1 << FIRST_SLOT_BITS : 128] = 0  # the first touch of a page is slow; bill no board for it
    return _kept.state, _kept.seen, *_kept.others


def _aligned(size: int) -> Array:
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size]
