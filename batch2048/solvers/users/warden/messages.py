"""What a worker asks of its warden, and what it gets back."""

import math
from typing import NamedTuple

START_SECONDS = 5  # a kept process is off the clock until it reads its first input, for this long at most


class Program(NamedTuple):
    command: tuple[str, ...]
    solver: bytes = b""  # whose it is: two solvers share no process, even with one command
    # With this pattern, the process is kept for as long as it answers each input with one line that matches.
    # Without, it is started for each input, and its answer is all that it prints.
    answer: str = ""
    greeting: bytes = b""  # a first input for a kept process, under GREETING_LIMITS
    environment: tuple[tuple[str, str], ...] | None = None  # all of it, if it is not to be the user's
    is_apart: bool = False  # whether it starts in an empty folder, and can write only there
    is_stream: bool = False  # whether it is a kept process that may print more lines than it should
    stack_mb: float = 0  # how far its stack may grow, if that is further than the user's


class Limits(NamedTuple):
    seconds: float  # as `Stopwatch` counts them
    megabytes: float = math.inf


GREETING_LIMITS = Limits(seconds=120)


class Ending(NamedTuple):
    how: str  # answered, exited (with status 0), died, timeout, memory, flood or unstarted
    output: str = ""
    errors: str = ""
    status: int = 0  # of a process that died; a signal is negative
    seconds: float = math.nan
    peak_mb: float = math.nan
    has_read: bool = True  # any of its input
    left_file: str = ""  # the name of one that it left in its own folder
