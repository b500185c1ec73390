"""Whether a stream has come back for its next board. Until then, all that it prints belongs to the last one.

Linux shows the system call in which each thread waits. Where it doesn't, a stream is taken to be back at once.
"""

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto

from batch2048.solvers.users.warden.family import read

_CALLS = {
    "x86_64": {
        "read": (0, 19),
        "select": (23, 270),
        "poll": (7,),
        "ppoll": (271,),
        "epoll": (232, 281),
        "wait": (61, 130, 247),
        "sleep": (35, 230),
    },
    "aarch64": {
        "read": (63, 65),
        "select": (72,),
        "ppoll": (73,),
        "epoll": (22,),
        "wait": (95, 133, 260),
        "sleep": (101, 115),
    },
}.get(os.uname().machine, {})
_NAME_OF_CALL = {b"%d" % number: name for name, numbers in _CALLS.items() for number in numbers}
_NULL = b"0x0"
_LONG_TIMEOUT = 1000  # milliseconds. Node always has a longer timer pending once it has collected garbage


class State(Enum):
    """Of a thread."""

    READING = auto()  # its standard input
    WAITING = auto()  # for some file or a child
    BUSY = auto()  # it runs or sleeps, or a timer will soon wake it
    OTHER = auto()  # such as waiting for a lock


class Idleness:
    def __init__(self, stdin: int, stdout: int) -> None:
        """It takes our ends of the stream's pipes."""
        self._pipes = [f"pipe:[{os.fstat(end).st_ino}]" for end in (stdin, stdout)]
        self.reader: str | None = None  # the thread that reads the boards, in the process that prints the answers

    def is_idle(self, threads: Callable[[], list[str]]) -> bool:
        """`threads` lists the folders of the stream's threads in /proc, which is seldom needed."""
        readers_state = _state_of(self.reader) if self.reader else None
        if readers_state is None:
            self.reader = None
        elif readers_state is not State.OTHER:  # in that state, another thread may have taken over, as in Go
            return readers_state is State.READING
        by_process: dict[str, set[State]] = defaultdict(set)
        for thread in threads():
            state = _state_of(thread)
            if state is State.READING and self._has_our_pipes(thread):
                self.reader = thread
                return True
            if state:
                by_process[os.path.dirname(thread)].add(state)
        if self.reader:
            return False
        # An event loop, or a pipeline, of which every process must be waiting.
        return all(State.BUSY not in states and states != {State.OTHER} for states in by_process.values())

    def _has_our_pipes(self, thread: str) -> bool:
        with suppress(OSError):
            return [os.readlink(f"{thread}/fd/{number}") for number in (0, 1)] == self._pipes
        return False


def _state_of(thread: str) -> State | None:
    """None if it has ended, or the system doesn't say."""
    number, *arguments = read(f"{thread}/syscall").split() or [b""]
    if not _CALLS or not number or arguments == [_NULL, _NULL]:
        return None
    if number in (b"running", b"-1"):  # the second waits for a page of memory
        return State.BUSY
    match _NAME_OF_CALL.get(number):
        case "read":
            return State.READING if arguments[0] == _NULL else State.WAITING
        case "select":
            is_busy = arguments[0] == _NULL  # with no file to watch, it is a way to sleep
        case "ppoll":
            is_busy = arguments[1] == _NULL
        case "poll":
            is_busy = arguments[1] == _NULL or _is_short(arguments[2])
        case "epoll":
            is_busy = _is_short(arguments[3])
        case "sleep":
            is_busy = True
        case "wait":
            is_busy = False
        case _:
            return State.OTHER
    return State.BUSY if is_busy else State.WAITING


def _is_short(timeout: bytes) -> bool:
    """It is a 32-bit number of milliseconds, where -1 stands for none."""
    return int(timeout, 16) % 2**32 < _LONG_TIMEOUT
