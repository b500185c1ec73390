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
from time import perf_counter, process_time

from batch2048.solvers.users.warden import family, landlock
from batch2048.solvers.users.warden.idleness import Idleness
from batch2048.solvers.users.warden.messages import START_SECONDS, Ending, Limits, Program
from batch2048.solvers.users.warden.stopwatch import Stopwatch
from batch2048.solvers.users.warden.waiting import pipe, reap, running, wait

_MOST_OUTPUT = 2**20
_ERRORS_KEPT = 2**16  # enough for the first line of a stack overflow in Java
_LOOK_EVERY = 0.01  # seconds between two readings of its time and memory
_MOMENT = 0.001  # seconds
_TO_COME_BACK = 0.1  # seconds after an answer, for a stream that has never been seen reading
_RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
_USERS_STACK, _LARGEST_STACK = resource.getrlimit(resource.RLIMIT_STACK)
_SIGNALS = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}


class Child:
    """Our ends of its pipes are closed when it is dropped."""

    pid: int
    stopwatch: Stopwatch  # of what it is doing now
    status: int | None = None
    unsent = output = errors = b""
    peak_mb = used_mb = 0.0  # the second is what counts against a limit

    def __init__(self, program: Program, environment: dict[str, str], folder: str | None = None) -> None:
        """Given a folder, it can write only there."""
        self.answer = program.answer
        self.is_starting = bool(program.answer)
        self.unread, self.stdin = pipe()  # we hold both ends, to see how much of its input it has read
        self.stdout, its_stdout = pipe()
        stderr, its_stderr = pipe()
        self.readers = [self.stdout, stderr]
        os.set_blocking(self.stdin.fileno(), False)
        self.idleness = Idleness(self.stdin.fileno(), self.stdout.fileno()) if program.is_stream else None
        streams = enumerate((self.unread, its_stdout, its_stderr))
        actions = [(os.POSIX_SPAWN_DUP2, end.fileno(), number) for number, end in streams]
        _allow_stack(program.stack_mb)

        def start() -> None:
            self.stopwatch = Stopwatch(is_new_process=True)
            self.pid = os.posix_spawnp(
                program.command[0], program.command, environment, file_actions=actions, setpgroup=0, setsigdef=_SIGNALS
            )

        if folder:
            landlock.writing_only_in(folder, start)
        else:
            start()
        self.next_look = perf_counter() + _LOOK_EVERY
        running[self.pid] = self

    def talk(self, text: bytes, limits: Limits) -> Ending:
        """Sends the text, and listens until the child has answered or has passed a limit.

        After anything but one plain answer it may be out of step with its inputs, and is ended.
        """
        self.unsent = text
        if self.is_starting:
            self._await_start(text, limits)
        elif self.answer:
            self.stopwatch = Stopwatch(is_new_process=False)
        how, seconds = self._await_answer(limits)
        if how == "answered" and self.idleness and self._has_one_answer():
            self._hear_out(self.idleness, Limits(limits.seconds - seconds, limits.megabytes))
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

    def seconds(self, limits: Limits) -> float:
        """On its stopwatch. Its waiting and its memory are read when that is due, and before its time is up."""
        if self.status is None and (perf_counter() > self.next_look or self.stopwatch.seconds() >= limits.seconds):
            began = process_time()
            members = self._family()
            self.stopwatch.look_at(family.threads_of(members))
            if limits.megabytes < math.inf:
                self.used_mb = max(self.used_mb, family.megabytes_used(members))
            self.next_look = perf_counter() + max(_LOOK_EVERY, 5 * (process_time() - began))
        return self.stopwatch.seconds()

    def end(self) -> None:
        """With all that it started."""
        if self.status is None:
            family.kill(self.pid)
            _, status, usage = os.wait4(self.pid, 0)
            self.was_reaped(status, usage)
        if reap():
            family.end_orphans(spared=running)

    def has_exited(self) -> None:
        """Until it is reaped, its last figures can be read."""
        self.stopwatch.look_at([f"/proc/{self.pid}/task/{self.pid}"])

    def was_reaped(self, status: int, usage: resource.struct_rusage) -> None:
        del running[self.pid]
        family.kill(-self.pid)  # now, since its number is free for another process once its group is empty
        self.status = os.waitstatus_to_exitcode(status)
        self.peak_mb = usage.ru_maxrss / _RSS_PER_MB

    def _await_start(self, text: bytes, limits: Limits) -> None:
        """A kept process is off the clock until it reads its first input."""
        self.is_starting = False
        for_its_start = Limits(START_SECONDS, limits.megabytes)
        while True:
            for_its_answer = Stopwatch(is_new_process=False)
            self._send()
            self.listen(_MOMENT)
            is_late = self.seconds(for_its_start) >= START_SECONDS
            has_failed = self.status is not None or self.used_mb > limits.megabytes or len(self.output) > _MOST_OUTPUT
            if is_late or has_failed or self._has_read(text):
                self.stopwatch = for_its_answer
                return

    def _await_answer(self, limits: Limits) -> tuple[str, float]:
        """How it ended, and after how many seconds."""
        seconds = 0.0
        while True:
            self._send()
            has_exited = self.status is not None  # then one more read gets all that it wrote
            self.listen(0 if has_exited or self._has_spoken() else min(_LOOK_EVERY, limits.seconds - seconds))
            seconds = self.seconds(limits)
            has_answered = self._has_spoken()
            if limits.megabytes < math.inf:
                self._note_peak(has_worked=has_answered and seconds > _MOMENT)
            in_time = min(seconds, limits.seconds)  # it was when we last looked, and we may be the late one

            if self.used_mb > limits.megabytes:
                return "memory", seconds
            if len(self.output) > _MOST_OUTPUT:
                return "flood", seconds
            if has_answered:
                return "answered", in_time
            if has_exited:
                return "died" if self.status else "exited", in_time
            if seconds >= limits.seconds and self.status is None:
                return "timeout", seconds

    def _hear_out(self, idleness: Idleness, limits: Limits) -> None:
        """Listens until a stream wants its next board, so that no spare line can pass for that board's answer.

        If that can't be seen, it gets the end of its input instead. If it stays away, its answer stands.
        """
        self.stopwatch = Stopwatch(is_new_process=False)
        pause = 0.0
        while self.status is None and self._has_one_answer():
            if not self.stdin.closed and not self.unsent and idleness.is_idle(self._threads):
                break
            seconds = self.seconds(Limits(math.inf, limits.megabytes))
            if seconds > max(limits.seconds, _TO_COME_BACK) or self.used_mb > limits.megabytes:
                self.end()
            elif seconds > _TO_COME_BACK and not idleness.reader and not self.unsent:
                self.stdin.close()
            self._send()
            if pause:
                self.listen(pause)
            else:
                os.sched_yield()  # our waking may have taken its core
            pause = min(2 * pause + _MOMENT / 50, _LOOK_EVERY)
        self.listen(0)

    def _has_spoken(self) -> bool:
        """Whether a kept process has printed a whole line."""
        return bool(self.answer) and self.output.endswith(b"\n") and not self.output.isspace()

    def _has_one_answer(self) -> bool:
        return bool(re.fullmatch(self.answer, self.output.strip().decode(errors="replace")))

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
        if how != "answered" or not self._has_one_answer():
            self.end()
            output = output[:4096]  # no message shows more, and a reply holds many floods
        self.output = self.errors = b""
        # The peak of a kept process belongs to no one input.
        peak_mb = math.nan if self.answer and how != "memory" else rounded_up(max(self.peak_mb, self.used_mb))
        return Ending(how, output, errors, self.status or 0, seconds, peak_mb, has_read)

    def _note_peak(self, has_worked: bool) -> None:
        """One since the last reading must not be blamed on the next input. After quick answers it costs too much."""
        if self.status is not None:
            if self.peak_mb > family.highest_megabytes(os.getpid()) + 1:  # its highest mark starts at ours
                self.used_mb = max(self.used_mb, self.peak_mb)
        elif has_worked:
            self.used_mb = max(self.used_mb, family.highest_megabytes(self.pid))

    def _family(self) -> list[int]:
        return family.members(self.pid, running)

    def _threads(self) -> list[str]:
        return family.threads_of(self._family())


def rounded_up(megabytes: float) -> float:
    """To a tenth, so that a peak just over a limit still reads as over it."""
    return math.ceil(10 * megabytes) / 10


def _allow_stack(megabytes: float) -> None:
    """The next child inherits our limit. Linux writes "none" as -1."""
    size = min(max(int(megabytes * 2**20), _USERS_STACK % 2**64), _LARGEST_STACK % 2**64)
    with suppress(ValueError, OverflowError):  # macOS may refuse, and the user's may be none
        resource.setrlimit(resource.RLIMIT_STACK, (size, _LARGEST_STACK))
