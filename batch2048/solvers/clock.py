"""The clock of a compiled search: time limits, and the flag that stops it from another thread."""

import ctypes
import sys
from typing import Any

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import inlined, operation

Record = Any  # one element of a structured array

NODES_PER_LOOK = 2048
NEVER = 2**62

# Times are in nanoseconds.
CLOCK = np.dtype(
    [(name, np.int64) for name in ("timer", "per_board", "slice", "began", "board_began", "next_look", "nodes")]
)

# Python's own timer needs no GIL and exists on every system. Its C name changed in 3.13.
_TIMER_WRITES_TO_POINTER = sys.version_info >= (3, 13)
_TIMER = ctypes.pythonapi["PyTime_PerfCounterRaw" if _TIMER_WRITES_TO_POINTER else "_PyTime_GetPerfCounter"]
_TIMER_ADDRESS = ctypes.cast(_TIMER, ctypes.c_void_p).value


def new_clock(per_board: float, time_slice: float) -> Array:
    return np.array([(_TIMER_ADDRESS, min(per_board * 1e9, NEVER), min(time_slice * 1e9, NEVER), 0, 0, 0, 0)], CLOCK)


@operation("int64")
def _now(builder: Any, address: Any) -> Any:
    from llvmlite import ir

    word = ir.IntType(64)
    if not _TIMER_WRITES_TO_POINTER:
        return builder.call(builder.inttoptr(address, ir.FunctionType(word, []).as_pointer()), [])
    with builder.goto_entry_block():
        result = builder.alloca(word)
    timer = ir.FunctionType(ir.IntType(32), [result.type])
    builder.call(builder.inttoptr(address, timer.as_pointer()), [result])
    return builder.load(result)


@inlined
def start_board(clock: Record, stop: Array) -> bool:
    """Whether there is time for another board. The first always starts."""
    if clock.began == 0:
        clock.began = clock.board_began = _now(clock.timer)
    clock.nodes = 0
    clock.next_look = NODES_PER_LOOK
    return clock.board_began - clock.began <= clock.slice and not stop[0]


@inlined
def end_board(clock: Record) -> int:
    """Returns the board's time. The next one's starts here, which saves a reading."""
    began, clock.board_began = clock.board_began, _now(clock.timer)
    return clock.board_began - began


@inlined
def out_of_time(clock: Record, stop: Array) -> bool:
    if clock.nodes < clock.next_look:
        return False
    clock.next_look = clock.nodes + NODES_PER_LOOK
    return stop[0] or _now(clock.timer) - clock.board_began >= clock.per_board
