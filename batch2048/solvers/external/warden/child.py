"""One process of a user's, in a group of its own, with pipes for its three standard streams."""

import fcntl
import os
import resource
import signal
import sys
import termios
import time
from contextlib import suppress

from batch2048.solvers.external.warden.family import kill
from batch2048.solvers.external.warden.messages import Program

MOST_OUTPUT = 2**20
ERRORS_KEPT = 2**16  # enough for the first line of a stack overflow in Java
_RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
_USERS_STACK = resource.getrlimit(resource.RLIMIT_STACK)
_SIGNALS = [int(number) for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}]


class Child:
    def __init__(self, program: Program, environment: dict[str, str]) -> None:
        # We hold both ends of its input, to see how much of it was read.
        self._unread, self.stdin = os.pipe()
        self.stdout, stdout = os.pipe()
        self.stderr, stderr = os.pipe()
        self._open = {self._unread, self.stdin, self.stdout, stdout, self.stderr, stderr}
        os.set_blocking(self.stdin, False)
        self.readers = [self.stdout, self.stderr]
        self.unsent = self.output = self.errors = b""
        self.status: int | None = None
        self.answers = 0
        self.peak_mb = 0.0
        self.used_mb = 0.0  # what counts against a limit
        variables = environment | dict(program.variables)
        streams = [(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate((self._unread, stdout, stderr))]
        _allow_stack(program.stack_mb)
        self.born = time.perf_counter()
        try:
            self.pid = os.posix_spawnp(
                program.command[0],
                program.command,
                variables,
                file_actions=streams,
                setpgroup=0,
                setsigmask=(),
                setsigdef=_SIGNALS,
            )
        except (OSError, ValueError):
            self.close(*self._open)
            raise
        self.close(stdout, stderr)

    def close(self, *pipes: int) -> None:
        for pipe in self._open.intersection(pipes):
            self._open.remove(pipe)
            os.close(pipe)

    def send(self) -> None:
        try:  # noqa: SIM105 (`suppress` would cost a stream a microsecond for each board)
            self.unsent = self.unsent[os.write(self.stdin, self.unsent) :]
        except BlockingIOError:
            pass

    def receive(self, pipe: int) -> None:
        data = os.read(pipe, 2**16)
        if not data:
            self.readers.remove(pipe)
        elif pipe == self.stdout:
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
        self.close(*self._open)


def _allow_stack(megabytes: float) -> None:
    """The next child inherits our limit."""
    soft, hard = (limit % 2**64 for limit in _USERS_STACK)  # Linux writes "none" as -1
    with suppress(ValueError, OverflowError):  # macOS may refuse, and the user's may be none
        resource.setrlimit(resource.RLIMIT_STACK, (min(max(int(megabytes * 2**20), soft), hard), _USERS_STACK[1]))
