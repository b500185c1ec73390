"""The processes that a solver started, and the memory that they really use."""

import ctypes
import os
import signal
import sys
from collections.abc import Collection
from contextlib import suppress

LINUX = sys.platform == "linux"
_PR_SET_CHILD_SUBREAPER = 36

# Processes that don't descend from us, and so need no second look. The inode tells a reused number.
_strangers: set[tuple[int, int]] = set()


def adopt_orphans() -> None:
    """They become our children, even those that started a session. Only Linux can do that."""
    if LINUX:
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, signal.SIGKILL)


def end_orphans(spared: Collection[int]) -> None:
    while LINUX and (orphans := _children(_processes(), spared)):
        for pid in orphans:
            kill(pid)
        for pid in orphans:
            os.waitpid(pid, 0)


def megabytes_used(leader: int, spared: Collection[int]) -> float:
    """By the leader and all that it started. `spared` are the leaders of other families."""
    if not LINUX:
        return megabytes_of_group(leader)
    processes = _processes()
    family = _children(processes, spared)
    for member in family:  # it grows as we go
        family += [pid for pid, (parent, _) in processes.items() if parent == member]
    largest = max(map(highest_megabytes, family), default=0)
    if len(family) < 2:
        return largest
    # Pss divides a page among the processes that share it, so a fork costs nothing by itself.
    return max(largest, sum(_megabytes(pid, "smaps_rollup", b"\nPss:") for pid in family))


def highest_megabytes(pid: int) -> float:
    """The most that one process has held so far, or 0 if the system doesn't say."""
    return _megabytes(pid, "status", b"\nVmHWM:")


def megabytes_of_group(leader: int) -> float:
    import subprocess

    listing = subprocess.run(["ps", "-A", "-o", "pgid=", "-o", "rss="], capture_output=True, check=True).stdout
    return sum(int(size) for group, size in map(bytes.split, listing.splitlines()) if int(group) == leader) / 1024


def _children(processes: dict[int, tuple[int, int]], spared: Collection[int]) -> list[int]:
    us = os.getpid()
    return [
        pid for pid, (parent, group) in processes.items() if parent == us and pid not in spared and group not in spared
    ]


def _processes() -> dict[int, tuple[int, int]]:
    """The parent and the group of each process that may descend from us."""
    listed = {(int(entry.name), entry.inode()) for entry in os.scandir("/proc") if entry.name.isdigit()}
    _strangers.intersection_update(listed)
    foreign = {0, *(pid for pid, _ in _strangers)}
    processes = {}
    for pid, inode in sorted(listed - _strangers):
        fields = _read(pid, "stat").rpartition(b")")[2].split()
        if not fields or pid == os.getpid():
            continue
        if int(fields[1]) in foreign:
            foreign.add(pid)
            _strangers.add((pid, inode))
        else:
            processes[pid] = int(fields[1]), int(fields[2])
    return processes


def _megabytes(pid: int, file: str, label: bytes) -> float:
    kilobytes = _read(pid, file).partition(label)[2].split(maxsplit=1)
    return int(kilobytes[0]) / 1024 if kilobytes else 0


def _read(pid: int, file: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{file}", "rb", buffering=0) as stream:
            return stream.read()
    except OSError:  # it has just ended
        return b""
