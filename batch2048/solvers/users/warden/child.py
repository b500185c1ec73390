"""One process of a user's, in a group of its own, with pipes for its three standard streams."""

import fcntl
import math
import os
import re
import resource
import signal
import sys
import termios
from contextlib import suppress
from time import perf_counter

from batch2048.solvers.users.warden import family
from batch2048.solvers.users.warden.messages import START_SECONDS, Ending, Limits, Program
from batch2048.solvers.users.warden.waiting import pipe, reap, running, wait

_MOST_OUTPUT = 2**20
_ERRORS_KEPT = 2**16  # enough for the first line of a stack overflow in Java
_WEIGH_EVERY = 0.01  # seconds
_MOMENT = 0.001  # seconds
_RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
_USERS_STACK, _LARGEST_STACK = resource.getrlimit(resource.RLIMIT_STACK)
_SIGNALS = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}


class Child:
    """Our ends of its pipes are closed when it is dropped."""

    status: int | None = None
    unsent = output = errors = b""
    peak_mb = used_mb = 0.0  # the second is what counts against a limit

    def __init__(self, program: Program, environment: dict[str, str]) -> None:
        self.answer = program.answer
        self.is_starting = bool(program.answer)
        self.unread, self.stdin = pipe()  # we hold both ends, to see how much of its input it has read
        self.stdout, its_stdout = pipe()
        stderr, its_stderr = pipe()
        self.readers = [self.stdout, stderr]
        os.set_blocking(self.stdin.fileno(), False)
        streams = enumerate((self.unread, its_stdout, its_stderr))
        _allow_stack(program.stack_mb)
        self.born = perf_counter()
        self.next_weighing = self.born + _WEIGH_EVERY
        self.pid = os.posix_spawnp(
            program.command[0],
            program.command,
            environment if program.environment is None else dict(program.environment),
            file_actions=[(os.POSIX_SPAWN_DUP2, end.fileno(), number) for number, end in streams],
            setpgroup=0,
            setsigdef=_SIGNALS,
        )
        running[self.pid] = self

    def talk(self, text: bytes, limits: Limits) -> Ending:
        """Sends the text, and listens until the child has answered or has passed a limit.

        After anything but one plain answer it may be out of step with its inputs, and is ended.
        """
        self.unsent = text
        began = sent = perf_counter() if self.answer else self.born
        seconds = 0.0
        how = ""
        while not how:
            self._send()
            has_exited = self.status is not None  # then one more read gets all that it wrote
            interval = _MOMENT if self.is_starting else _WEIGH_EVERY
            self.listen(0 if has_exited else min(interval, limits.seconds - seconds))
            now = perf_counter()
            if self.is_starting and not self._has_read(text) and now < self.born + START_SECONDS:
                began = now
            else:
                self.is_starting = False
            seconds = now - began
            has_answered = bool(self.answer) and self.output.endswith(b"\n") and not self.output.isspace()
            if limits.megabytes < math.inf:
                self.used_mb = max(self.used_mb, self._weight(now, has_answered and now - sent > _MOMENT))

            if self.used_mb > limits.megabytes:
                how = "memory"
            elif len(self.output) > _MOST_OUTPUT:
                how = "flood"
            elif has_answered:
                how = "answered"
            elif has_exited:
                how = "died" if self.status else "exited"
            elif seconds >= limits.seconds and self.status is None:
                how = "timeout"
        return self._ending(how, seconds, self._has_read(text))

    def listen(self, seconds: float) -> None:
        """Returns early if the child has written something, or can take more of its input."""
        for reader in wait(self.readers, [self.stdin] if self.unsent else [], seconds):
            data = reader.read(2**16)
            if not data:
                self.readers.remove(reader)
            elif reader is self.stdout:
                self.output += data
            else:
                self.errors = (self.errors + data)[-_ERRORS_KEPT:]

    def end(self) -> None:
        """With all that it started."""
        if self.status is None:
            family.kill(self.pid)
            self.exited(*os.wait4(self.pid, 0))
        if reap():
            family.end_orphans(spared=running)

    def exited(self, pid: int, status: int, usage: resource.struct_rusage) -> None:
        del running[pid]
        family.kill(-pid)  # now, since its number is free for another process once its group is empty
        self.status = os.waitstatus_to_exitcode(status)
        self.peak_mb = usage.ru_maxrss / _RSS_PER_MB

    def _send(self) -> None:
        """As much as the pipe takes. A process that is not kept then sees the end of its input."""
        if self.unsent:
            self.unsent = self.unsent[self.stdin.write(self.unsent) or 0 :]
        if not self.unsent and not self.answer:
            self.stdin.close()

    def _has_read(self, text: bytes) -> bool:
        in_the_pipe = int.from_bytes(fcntl.ioctl(self.unread, termios.FIONREAD, bytes(4)), sys.byteorder)
        return len(self.unsent) + in_the_pipe < len(text)

    def _ending(self, how: str, seconds: float, has_read: bool) -> Ending:
        output = self.output.strip().decode(errors="replace")
        errors = self.errors.decode(errors="replace")
        self.output = self.errors = b""
        if how != "answered" or not re.fullmatch(self.answer, output):
            self.end()
            output = output[:4096]  # no message shows more, and a reply holds many floods
        # The peak of a kept process belongs to no one input.
        peak_mb = math.nan if self.answer and how != "memory" else rounded_up(max(self.peak_mb, self.used_mb))
        return Ending(how, output, errors, self.status or 0, seconds, peak_mb, has_read)

    def _weight(self, now: float, has_worked: bool) -> float:
        """In MB, or 0 if no reading is due. One after each quick answer would triple what that costs."""
        if self.status is not None:  # its highest mark starts at ours
            return self.peak_mb if self.peak_mb > family.highest_megabytes(os.getpid()) + 1 else 0
        if now < self.next_weighing:  # a peak since the last reading must not be blamed on the next input
            return family.highest_megabytes(self.pid) if has_worked else 0
        megabytes = family.megabytes_used(self.pid, spared=running.keys() - {self.pid})
        cost = perf_counter() - now
        self.next_weighing = now + max(_WEIGH_EVERY, 5 * cost)
        return megabytes


def rounded_up(megabytes: float) -> float:
    """To a tenth, so that a peak just over a limit still reads as over it."""
    return math.ceil(10 * megabytes) / 10


def _allow_stack(megabytes: float) -> None:
    """The next child inherits our limit. Linux writes "none" as -1."""
    size = min(max(int(megabytes * 2**20), _USERS_STACK % 2**64), _LARGEST_STACK % 2**64)
    with suppress(ValueError, OverflowError):  # macOS may refuse, and the user's may be none
        resource.setrlimit(resource.RLIMIT_STACK, (size, _LARGEST_STACK))
