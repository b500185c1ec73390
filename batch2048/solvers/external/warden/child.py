"""One process of a user's, in a group of its own, with pipes for its three standard streams."""

import fcntl
import os
import resource
import signal
import sys
import termios
from contextlib import suppress
from io import FileIO
from time import perf_counter

from batch2048.solvers.external.warden.family import kill
from batch2048.solvers.external.warden.messages import Program

MOST_OUTPUT = 2**20
ERRORS_KEPT = 2**16  # enough for the first line of a stack overflow in Java
_RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
_USERS_STACK = resource.getrlimit(resource.RLIMIT_STACK)
_SIGNALS = [int(number) for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}]


class Child:
    """Our ends of its pipes are closed when it is dropped."""

    status: int | None = None
    has_answered = False
    unsent = output = errors = b""
    peak_mb = 0.0
    used_mb = 0.0  # what counts against a limit

    def __init__(self, program: Program, environment: dict[str, str]) -> None:
        self.program = program
        # We hold both ends of its input, to see how much of it was read.
        self._unread, self.stdin = _pipe()
        self.stdout, stdout = _pipe()
        stderr_reader, stderr = _pipe()
        os.set_blocking(self.stdin.fileno(), False)
        self.readers = [self.stdout, stderr_reader]
        streams = enumerate((self._unread, stdout, stderr))
        _allow_stack(program.stack_mb)
        self.born = perf_counter()
        with stdout, stderr:
            self.pid = os.posix_spawnp(
                program.command[0],
                program.command,
                environment | dict(program.variables),
                file_actions=[(os.POSIX_SPAWN_DUP2, end.fileno(), number) for number, end in streams],
                setpgroup=0,
                setsigmask=(),
                setsigdef=_SIGNALS,
            )

    def send(self) -> None:
        """As much as the pipe takes. A process that is not kept then sees the end of its input."""
        if self.unsent:
            self.unsent = self.unsent[self.stdin.write(self.unsent) or 0 :]
        if not self.unsent and not self.program.answer:
            self.stdin.close()

    def receive(self, pipe: FileIO) -> None:
        data = pipe.read(2**16)
        if not data:
            self.readers.remove(pipe)
        elif pipe is self.stdout:
            self.output += data
        else:
            self.errors = (self.errors + data)[-ERRORS_KEPT:]

    def unread(self) -> int:
        """The bytes of its input that it has not taken."""
        return len(self.unsent) + int.from_bytes(fcntl.ioctl(self._unread, termios.FIONREAD, bytes(4)), sys.byteorder)

    def reaped(self, status: int, usage: resource.struct_rusage) -> None:
        kill(-self.pid)  # now, since its number is free for another process once its group is empty
        self.status = os.waitstatus_to_exitcode(status)
        self.peak_mb = usage.ru_maxrss / _RSS_PER_MB
        if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:  # or it is only what we passed on
            self.used_mb = max(self.used_mb, self.peak_mb)

    def end(self) -> None:
        if self.status is None:
            kill(-self.pid)
            kill(self.pid)  # it may have left its group
            self.reaped(*os.wait4(self.pid, 0)[1:])


def _pipe() -> tuple[FileIO, FileIO]:
    reading, writing = os.pipe()
    return FileIO(reading), FileIO(writing, "w")


def _allow_stack(megabytes: float) -> None:
    """The next child inherits our limit."""
    soft, hard = (limit % 2**64 for limit in _USERS_STACK)  # Linux writes "none" as -1
    with suppress(ValueError, OverflowError):  # macOS may refuse, and the user's may be none
        resource.setrlimit(resource.RLIMIT_STACK, (min(max(int(megabytes * 2**20), soft), hard), _USERS_STACK[1]))
