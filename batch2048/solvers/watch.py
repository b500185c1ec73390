"""The clock of a compiled search: time limits, and the flag that stops it from another thread."""

import ctypes
import sys
from typing import Any

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, inlined, operation

Record = Any  # one element of a structured array

NODES_PER_LOOK = 2048
NEVER = 2**62

# Times are in nanoseconds.
WATCH = np.dtype(
    [(name, np.int64) for name in ("clock", "per_board", "slice", "began", "board_began", "next_look", "nodes")]
)

# Python's own timer needs no GIL and exists on every system. Its C name changed in 3.13.
_TIMER_WRITES_TO_POINTER = sys.version_info >= (3, 13)
_TIMER = ctypes.pythonapi["PyTime_PerfCounterRaw" if _TIMER_WRITES_TO_POINTER else "_PyTime_GetPerfCounter"]


def new_watch(per_board: float, time_slice: float) -> Array:
    watch = np.zeros(1, WATCH)
    watch["clock"] = ctypes.cast(_TIMER, ctypes.c_void_p).value
    watch["per_board"] = min(per_board * 1e9, NEVER)
    watch["slice"] = min(time_slice * 1e9, NEVER)
    return watch


@operation("int64")
def _now(builder: Any, clock: Any) -> Any:
    from llvmlite import ir

    word = ir.IntType(64)
    if not _TIMER_WRITES_TO_POINTER:
        return builder.call(builder.inttoptr(clock, ir.FunctionType(word, []).as_pointer()), [])
    with builder.goto_entry_block():
        result = builder.alloca(word)
    timer = ir.FunctionType(ir.IntType(32), [result.type])
    builder.call(builder.inttoptr(clock, timer.as_pointer()), [result])
    return builder.load(result)


@compiled
def start_board(watch: Record, stop: Array) -> bool:
    """Whether there is time for another board. The first always starts."""
    watch.board_began = _now(watch.clock)
    watch.nodes = 0
    watch.next_look = NODES_PER_LOOK
    if watch.began == 0:
        watch.began = watch.board_began
    return watch.board_began - watch.began <= watch.slice and not stop[0]


@inlined
def board_time(watch: Record) -> int:
    return _now(watch.clock) - watch.board_began


@inlined
def out_of_time(watch: Record, stop: Array) -> bool:
    if watch.nodes < watch.next_look:
        return False
    watch.next_look = watch.nodes + NODES_PER_LOOK
    return stop[0] or board_time(watch) >= watch.per_board
