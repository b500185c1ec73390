"""The warden's loop. It reads pickles on standard input: the user's environment, and then what `run_each` asks."""

import atexit
import os
import pickle
import sys
from contextlib import suppress
from time import perf_counter, sleep

from batch2048.solvers.users.warden import family
from batch2048.solvers.users.warden.child import Child
from batch2048.solvers.users.warden.messages import GREETING_LIMITS, Ending, Limits, Program
from batch2048.solvers.users.warden.waiting import heed_signals, reap, running, wait

_IDLE_SECONDS = 10  # then kept processes are ended: a cluster's workers outlive the run
_FAREWELL_SECONDS = 0.3  # for a kept process to exit by itself
_MOST_KEPT = 200  # each takes four files, and `select` can't watch past 1,024

_kept: dict[Program, Child] = {}  # those that wait for an input, the least recent first


def main() -> None:
    heed_signals()
    family.adopt_orphans()
    atexit.register(_end_all)
    requests = sys.stdin.buffer
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):  # the owner is gone
        environment = pickle.load(requests)
        os.write(1, b"\n")  # only now may a request come: `select` would miss one that was read ahead
        while True:
            idle_from = perf_counter()
            while not wait([requests], [], 0.1):
                if perf_counter() > idle_from + _IDLE_SECONDS:
                    _end_all()
            runs, limits, time_slice = pickle.load(requests)
            deadline = perf_counter() + time_slice
            endings = []
            for program, text in runs:
                endings.append(tuple(_run(program, text, limits, environment)))  # plain tuples pickle much faster
                if perf_counter() > deadline:
                    break
            with open(1, "wb", closefd=False) as reply:
                pickle.dump(endings, reply)


def _run(program: Program, text: bytes, limits: Limits, environment: dict[str, str]) -> Ending:
    # A kept process is replaced if it exited or spoke before it read the text: that is no answer to it.
    if child := _kept.pop(program, None):
        child.listen(0)  # to what it wrote since its last answer
        if not child.output.strip():
            ending = child.talk(text, limits)
            if ending.has_read or ending.how == "timeout":
                _kept[program] = child
                return ending
        child.end()
    elif len(_kept) >= _MOST_KEPT:
        _kept.pop(next(iter(_kept))).end()

    try:
        child = Child(program, environment)
    except (OSError, ValueError) as error:
        return Ending("unstarted", errors=str(getattr(error, "strerror", error)))
    if program.greeting and (ending := child.talk(program.greeting, GREETING_LIMITS)).how != "answered":
        return ending
    ending = child.talk(text, limits)
    if program.answer:
        _kept[program] = child
    return ending


def _end_all() -> None:
    """Kept processes see the end of their input first, so that they can tidy up."""
    for child in _kept.values():
        child.stdin.close()
    deadline = perf_counter() + _FAREWELL_SECONDS
    while any(child.status is None for child in _kept.values()) and perf_counter() < deadline:
        sleep(0.001)
        reap()
    _kept.clear()
    for child in list(running.values()):
        child.end()
    family.end_orphans(spared=())
