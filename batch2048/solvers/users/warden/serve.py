"""The warden's loop. It reads pickles on standard input: the user's environment, and then what `run_each` asks."""

import atexit
import os
import pickle
import sys
from contextlib import suppress
from time import perf_counter, sleep

from batch2048.solvers.users.warden import family, folders
from batch2048.solvers.users.warden.child import Child
from batch2048.solvers.users.warden.messages import GREETING_LIMITS, Ending, Limits, Program
from batch2048.solvers.users.warden.stopwatch import Stopwatch
from batch2048.solvers.users.warden.waiting import heed_signals, reap, running, wait

_IDLE_SECONDS = 10  # then kept processes are ended: a cluster's workers outlive the run
_FAREWELL = Limits(seconds=0.3)  # for a kept process to exit by itself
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


def _run(program: Program, text: bytes, limits: Limits, users_environment: dict[str, str]) -> Ending:
    environment = users_environment if program.environment is None else dict(program.environment)
    try:
        if program.answer:
            return _ask_kept(program, text, limits, environment)
        if not program.is_apart:
            return Child(program, environment).talk(text, limits)
        with folders.in_empty_folder(_run_folders()) as folder:
            environment |= {"TMPDIR": folder, "XDG_CACHE_HOME": folder}  # there is nowhere else to write
            ending = Child(program, environment, folder).talk(text, limits)
            return ending._replace(left_file=folders.file_left_in(folder))
    except (OSError, ValueError) as error:
        return Ending("unstarted", errors=str(getattr(error, "strerror", error)))


def _ask_kept(program: Program, text: bytes, limits: Limits, environment: dict[str, str]) -> Ending:
    # A kept process is replaced if it exited or spoke before it read the text: that is no answer to it.
    if child := _kept.pop(program, None):
        child.listen(0)  # to what it wrote since its last answer
        if not child.output.strip():
            ending = child.talk(text, limits)
            if ending.has_read:
                _keep(program, child)
                return ending
            if ending.how == "timeout":
                return ending._replace(has_read=True)  # it has, of earlier boards
        child.end()
    elif len(_kept) >= _MOST_KEPT:
        _kept.pop(next(iter(_kept))).end()

    child = Child(program, environment)
    if program.greeting and (ending := child.talk(program.greeting, GREETING_LIMITS)).how != "answered":
        return ending
    ending = child.talk(text, limits)
    _keep(program, child)
    return ending


def _keep(program: Program, child: Child) -> None:
    if child.status is None:
        _kept[program] = child
    else:
        child.end()  # what it started


def _end_all() -> None:
    """Kept processes see the end of their input first, so that they can tidy up."""
    for child in _kept.values():
        child.stdin.close()
        child.stopwatch = Stopwatch(is_new_process=False)
    while any(child.status is None and child.seconds(_FAREWELL) < _FAREWELL.seconds for child in _kept.values()):
        sleep(0.001)
        reap()
    _kept.clear()
    for process in list(running.values()):
        process.end()
    family.end_orphans(spared=())
    folders.remove(_run_folders())


def _run_folders() -> str:
    """The owner chose that path, and removes it if we are killed."""
    return sys.argv[2]
