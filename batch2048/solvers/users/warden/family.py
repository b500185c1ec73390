"""The processes that a solver started, and the memory that they really use."""

import ctypes
import os
import signal
from collections.abc import Container
from contextlib import suppress
from glob import glob

_OUR_CHILDREN = "/proc/thread-self/children"
_HAS_FAMILY_TREE = os.path.exists(_OUR_CHILDREN)  # Linux has; elsewhere a family is a process group
_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """They become our children, even those that started a session."""
    if _HAS_FAMILY_TREE:
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, signal.SIGKILL)


def end_orphans(spared: Container[int]) -> None:
    while orphans := _children_outside(spared):
        for pid in orphans:
            kill(pid)
        for pid in orphans:
            os.waitpid(pid, 0)


def megabytes_used(leader: int, spared: Container[int]) -> float:
    """By the leader and all that it started. `spared` are the leaders of other families."""
    if not _HAS_FAMILY_TREE:
        return megabytes_of_group(leader)
    family = _children_outside(spared)
    for member in family:  # it grows as we go
        for of_a_thread in glob(f"/proc/{member}/task/*/children"):
            family += _pids_in(of_a_thread)
    # Pss divides a page among the processes that share it, so a fork costs nothing by itself.
    together = sum(_megabytes(f"/proc/{pid}/smaps_rollup", b"\nPss:") for pid in family if len(family) > 1)
    return max([together, *map(highest_megabytes, family)])


def highest_megabytes(pid: int) -> float:
    """The most that one process has held so far, or 0 if the system doesn't say."""
    return _megabytes(f"/proc/{pid}/status", b"\nVmHWM:")


def megabytes_of_group(leader: int) -> float:
    import subprocess

    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=", "-o", "rss="])
    return sum(int(size) for group, size in map(bytes.split, listing.splitlines()) if int(group) == leader) / 1024


def _children_outside(families: Container[int]) -> list[int]:
    return [pid for pid in _pids_in(_OUR_CHILDREN) if pid not in families and os.getpgid(pid) not in families]


def _pids_in(file: str) -> list[int]:
    return list(map(int, _read(file).split()))


def _megabytes(file: str, label: bytes) -> float:
    kilobytes = _read(file).partition(label)[2].partition(b"kB")[0]
    return int(kilobytes or 0) / 1024


def _read(file: str) -> bytes:
    with suppress(OSError), open(file, "rb", buffering=0) as stream:
        return stream.read()
    return b""  # its process has just ended
