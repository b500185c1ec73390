"""The warden's loop. It reads pickles on standard input: the user's environment, and then requests."""

import math
import os
import pickle
import re
import signal
import sys
from contextlib import suppress
from io import FileIO
from select import select
from time import perf_counter, sleep

from batch2048.solvers.external.warden import family
from batch2048.solvers.external.warden.child import MOST_OUTPUT, Child
from batch2048.solvers.external.warden.messages import START_SECONDS, Ending, Limits, Program, Request

GREETING_LIMITS = Limits(seconds=120)
IDLE_SECONDS = 10  # then kept processes are ended: a cluster's workers outlive the run
FAREWELL_SECONDS = 0.3  # for a kept process to exit by itself
WEIGH_EVERY = 0.01  # seconds
MOST_KEPT = 200  # each takes four files, and `select` can't watch past 1,024
REQUESTS = FileIO(0, closefd=False)


class Warden:
    busy: Child | None = None
    is_dismissed = False
    next_weighing = 0.0

    def __init__(self, owner: int, environment: dict[str, str]) -> None:
        self.owner = owner
        self.environment = environment
        self.kept: dict[Program, Child] = {}  # those that wait for an input, the least recent first
        signalled, wakeup = os.pipe()
        self.signalled = FileIO(signalled)
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "is_dismissed", True))
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        family.adopt_orphans()

    def serve(self) -> None:
        try:
            while True:
                idle_from = perf_counter()
                while not self.wait([REQUESTS], [], math.inf):
                    if self.kept and perf_counter() > idle_from + IDLE_SECONDS:
                        self.end_all()
                endings = self.fulfil(pickle.load(sys.stdin.buffer))
                with open(1, "wb", closefd=False) as reply:
                    pickle.dump(list(map(tuple, endings)), reply)  # plain tuples pickle much faster
        finally:
            self.end_all()

    def fulfil(self, request: Request) -> list[Ending]:
        runs, limits, time_slice = request
        deadline = perf_counter() + time_slice
        endings = []
        for program, text in runs:
            endings.append(self.run_kept(program, text, limits) or self.run_anew(program, text, limits))
            if perf_counter() > deadline:
                break
        return endings

    def run_kept(self, program: Program, text: bytes, limits: Limits) -> Ending | None:
        """None if no process is kept, or if it exited or spoke before it read the text: that is no answer to it."""
        child = self.busy = self.kept.pop(program, None)
        if not child:
            return None
        self.listen(child, 0)  # to what it wrote since its last answer
        if not child.output.strip():
            ending = self.talk(child, text, limits)
            if ending.has_read or ending.how == "timeout":
                return self.settle(child, ending)
        self.end(child)
        return None

    def run_anew(self, program: Program, text: bytes, limits: Limits) -> Ending:
        if len(self.kept) >= MOST_KEPT:
            self.end(self.kept.pop(next(iter(self.kept))))
        try:
            child = self.busy = Child(program, self.environment)
        except (OSError, ValueError) as error:
            return Ending("unstarted", errors=getattr(error, "strerror", None) or str(error))
        self.next_weighing = child.born + WEIGH_EVERY
        if program.greeting:
            greeted = self.talk(child, program.greeting, GREETING_LIMITS)
            if greeted.how != "answered":
                return self.settle(child, greeted)
        return self.settle(child, self.talk(child, text, limits))

    def settle(self, child: Child, ending: Ending) -> Ending:
        """After anything but one plain answer, a process may be out of step with its inputs, and is not kept."""
        program = child.program
        if ending.how == "answered" and re.fullmatch(program.answer, ending.output):
            self.kept[program] = child
            self.busy = None
            return ending
        self.end(child)
        ending = ending._replace(output=ending.output[:4096])  # no message shows more, and a reply holds many floods
        if program.answer and ending.how != "memory":  # its peak belongs to no one input
            return ending
        return ending._replace(peak_mb=round(max(child.peak_mb, child.used_mb), 1))

    def talk(self, child: Child, text: bytes, limits: Limits) -> Ending:
        """Sends the text, and listens until the child has answered or has passed a limit."""
        kept = bool(child.program.answer)
        weighing = limits.megabytes < math.inf
        starting = kept and not child.has_answered
        now = began = perf_counter() if kept else child.born
        child.unsent = text
        how = ""
        while not how:
            child.send()
            exited = child.status is not None  # then one more read gets all that it wrote
            patience = 0 if exited else began + limits.seconds - now
            if starting or weighing:
                patience = min(patience, 0.001 if starting else self.next_weighing - now)
            self.listen(child, patience)
            now = perf_counter()
            answered = kept and child.output.endswith(b"\n") and not child.output.isspace()
            starting = starting and not answered and child.unread() >= len(text) and now < child.born + START_SECONDS
            if starting:
                began = now
            if weighing and child.status is None:  # weighing after each quick answer would triple what it costs
                self.weigh(child, now, answered and (now - began > 0.001 or not child.has_answered))

            if child.used_mb > limits.megabytes:
                how = "memory"
            elif len(child.output) > MOST_OUTPUT:
                how = "flood"
            elif answered:
                how = "answered"
                child.has_answered = True
            elif exited:
                how = "died" if child.status else "exited"
            elif now - began >= limits.seconds and child.status is None:
                how = "timeout"
        output = child.output.strip().decode(errors="replace")
        errors = child.errors.decode(errors="replace")
        child.output = child.errors = b""
        return Ending(how, output, errors, child.status or 0, now - began, math.nan, child.unread() < len(text))

    def weigh(self, child: Child, now: float, at_least_itself: bool) -> None:
        if now >= self.next_weighing:
            child.used_mb = max(child.used_mb, family.megabytes_used(child.pid, self.spared()))
            cost = perf_counter() - now
            self.next_weighing = now + max(WEIGH_EVERY, 5 * cost)
        elif at_least_itself:  # or a peak since the last weighing would be blamed on the next input
            child.used_mb = max(child.used_mb, family.highest_megabytes(child.pid))

    def listen(self, child: Child, seconds: float) -> None:
        """Returns early if the child has written something, or can take more of its input."""
        for pipe in self.wait(child.readers, [child.stdin] if child.unsent else [], seconds):
            child.receive(pipe)

    def wait(self, readers: list[FileIO], writers: list[FileIO], seconds: float) -> list[FileIO]:
        """Returns those of the readers that have something to read."""
        readable = select([*readers, self.signalled], writers, [], min(max(seconds, 0), 0.1))[0]
        if self.signalled in readable:
            self.signalled.read(4096)
            readable.remove(self.signalled)
            self.reap()
        if self.is_dismissed or os.getppid() != self.owner:
            sys.exit()
        return readable

    def reap(self) -> bool:
        """Notes which children have exited. Returns whether any is left, of ours or adopted."""
        try:
            while (exited := os.wait4(-1, os.WNOHANG))[0]:
                for child in (self.busy, *self.kept.values()):
                    if child and child.pid == exited[0] and child.status is None:
                        child.reaped(*exited[1:])
        except ChildProcessError:
            return False
        return True

    def spared(self) -> set[int]:
        return {child.pid for child in self.kept.values() if child.status is None}

    def end(self, child: Child) -> None:
        child.end()
        self.busy = None
        if self.reap():
            family.end_orphans(self.spared())

    def end_all(self) -> None:
        """Kept processes see the end of their input first, so that they can tidy up."""
        if self.busy:
            self.end(self.busy)
        for child in self.kept.values():
            child.stdin.close()
        deadline = perf_counter() + FAREWELL_SECONDS
        while self.reap() and self.spared() and perf_counter() < deadline:
            sleep(0.001)
        while self.kept:
            self.end(self.kept.popitem()[1])


def main() -> None:
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):  # the owner is gone
        owner, environment = pickle.load(sys.stdin.buffer)
        os.write(1, b"\n")  # only now may a request come: `select` would miss one that was read ahead
        Warden(owner, environment).serve()
