"""The clock of a compiled search: time limits, and the flag that stops it from another thread."""

import ctypes
import sys
from typing import Any, cast

from llvmlite import ir

from batch2048.compiling import inlined, operation
from batch2048.compiling.vectors import INDEX, WORD, integer, load_byte

Record = Any  # one element of a structured array

NODES_PER_LOOK = 2048
_NEVER = 2**62

# Python's own timer needs no GIL and exists on every system. Its C name changed in 3.13.
_TIMER_WRITES_TO_POINTER = sys.version_info >= (3, 13)
_TIMER = ctypes.pythonapi["PyTime_PerfCounterRaw" if _TIMER_WRITES_TO_POINTER else "_PyTime_GetPerfCounter"]
TIMER = cast(int, ctypes.cast(_TIMER, ctypes.c_void_p).value)


def nanoseconds(seconds: float) -> int:
    return int(min(seconds * 1e9, _NEVER))


@operation(integer)
def now(builder: Any, timer: Any) -> Any:
    if not _TIMER_WRITES_TO_POINTER:
        return builder.call(builder.inttoptr(timer, ir.FunctionType(WORD, []).as_pointer()), [])
    with builder.goto_entry_block():
        result = builder.alloca(WORD)
    builder.call(builder.inttoptr(timer, ir.FunctionType(INDEX, [result.type]).as_pointer()), [result])
    return builder.load(result)


@inlined
def end_board(search: Record) -> int:
    """Returns the board's time. The next one's starts here, which saves a reading."""
    began, search.board_began = search.board_began, now(search.timer)
    return search.board_began - began


@inlined
def out_of_time(search: Record) -> bool:
    if search.nodes < search.next_look:
        return False
    search.next_look = search.nodes + NODES_PER_LOOK
    return load_byte(search.stop) or now(search.timer) - search.board_began >= search.per_board
