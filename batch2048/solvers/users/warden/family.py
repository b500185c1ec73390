"""The processes that a solver started, and the memory that they really use."""

import ctypes
import os
import signal
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress

_OUR_CHILDREN = "/proc/thread-self/children"
_HAS_FAMILY_TREE = os.path.exists(_OUR_CHILDREN)  # Linux has; elsewhere a family is a process group
_PR_SET_CHILD_SUBREAPER = 36
_PAGE = 4096


def adopt_orphans() -> None:
    """They become our children, even those that started a session."""
    if _HAS_FAMILY_TREE:
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, signal.SIGKILL)


def end_orphans(spared: Container[int]) -> None:
    """All but those in the groups of these leaders."""
    while orphans := [pid for pid in _orphans(spared) if os.getpgid(pid) not in spared]:
        for pid in orphans:
            kill(pid)
        for pid in orphans:
            os.waitpid(pid, 0)


def members(leader: int, leaders: Container[int]) -> list[int]:
    """The leader first, and all that it started. An orphan is its own, unless it is in another leader's group."""
    family = [leader]
    for orphan in _orphans(leaders):
        group = os.getpgid(orphan)
        if group == leader or group not in leaders:
            family.append(orphan)
    for member in family:  # it grows as we go
        for thread in threads_of([member]):
            family += _pids_in(f"{thread}/children")
    return family


def threads_of(processes: Iterable[int]) -> list[str]:
    """Their folders in /proc."""
    threads = []
    for pid in processes:
        with suppress(OSError):  # it has just ended, or there is no /proc
            threads += [f"/proc/{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]
    return threads


def megabytes_used(family: Sequence[int]) -> float:
    if not _HAS_FAMILY_TREE:
        return megabytes_of_group(family[0])
    if len(family) == 1:
        return highest_megabytes(family[0])
    # Pss divides a page among the processes that share it, so a fork costs nothing by itself.
    together = sum(_megabytes(f"/proc/{pid}/smaps_rollup", b"\nPss:") for pid in family)
    return max(together, *map(highest_megabytes, family))


def highest_megabytes(pid: int) -> float:
    """The most that one process has held so far, or 0 if the system doesn't say."""
    return _megabytes(f"/proc/{pid}/status", b"\nVmHWM:")


def megabytes_of_group(leader: int) -> float:
    import subprocess

    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=", "-o", "rss="])
    return sum(int(size) for group, size in map(bytes.split, listing.splitlines()) if int(group) == leader) / 1024


def _orphans(leaders: Container[int]) -> list[int]:
    """Our children that we didn't start."""
    return [pid for pid in _pids_in(_OUR_CHILDREN) if pid not in leaders]


def _pids_in(file: str) -> list[int]:
    return list(map(int, read(file).split()))


def _megabytes(file: str, label: bytes) -> float:
    kilobytes = read(file).partition(label)[2].partition(b"kB")[0]
    return int(kilobytes or 0) / 1024


def read(file: str) -> bytes:
    """A file of /proc, which is empty if its process has just ended. This is done for each of a stream's boards."""
    try:
        opened = os.open(file, os.O_RDONLY)
        try:
            text = more = os.read(opened, _PAGE)
            while len(more) > _PAGE // 2:  # a long file comes in nearly full pages
                more = os.read(opened, _PAGE)
                text += more
            return text
        finally:
            os.close(opened)
    except OSError:
        return b""
