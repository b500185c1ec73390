"""What a task does in a worker that is not ours, and may be on another machine: one of joblib's, or of Dask's."""

import socket
import threading
from collections.abc import Callable, Sequence

from batch2048.errors import UserError
from batch2048.pool.tasks import Call, packed, perform_packed
from batch2048.solvers.interface import Solver, Stop

_LOOK_SECONDS = 0.1

_checked: set[tuple[str, str]] = set()  # users' solvers that are the same file here as in the parent


def packed_with_solvers(call: Call, solvers: Sequence[Solver], releases: bool) -> bytes:
    """If it `releases` them, no program of theirs stays after the call, and the next call starts them anew."""
    users_solvers = [solver for solver in solvers if not solver.in_process]
    return packed(Call(_with_solvers, (users_solvers, call, releases), call.for_command))


def perform_while_wanted(call: bytes, is_unwanted: Callable[[], bool]) -> bytes | None:
    """Nobody can end a running task there, so a thread stops the search. Then there is no reply."""
    stop, done = Stop(), threading.Event()

    def watch() -> None:
        while not done.wait(_LOOK_SECONDS):
            if is_unwanted():
                stop.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        reply = perform_packed(stop, call)
    finally:
        done.set()
    return None if stop.is_set() else reply


def _with_solvers(solvers: Sequence[Solver], call: Call, releases: bool) -> object:
    """Users' solvers are built on each worker, from the same files."""
    try:
        for solver in solvers:
            _check(solver)
        return call.function(*call.arguments)
    finally:
        if releases:
            for solver in solvers:
                solver.release()


def _check(solver: Solver) -> None:
    wanted = solver.name, solver.version
    if wanted in _checked:
        return
    try:
        solver.prepare()
        if (solver.name, solver.version) != wanted:
            raise UserError(f"solver {solver.name} is a different file there")
    except UserError as error:
        raise UserError(f"in a worker on {socket.gethostname()}: {error}") from None
    _checked.add(wanted)
