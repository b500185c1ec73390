"""The empty folder that each run of a source has to itself. Those of one warden lie in a private one."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_CRASH_DUMP = re.compile(r"core(\..*)?|hs_err_pid\d+\.log")  # the system's doing, or the JVM's
_REMOVE_ANYTHING = 'chmod -R u+rwx "$0" 2>/dev/null; rm -rf "$0" 2>/dev/null'


@contextmanager
def in_empty_folder(parent: str) -> Iterator[str]:
    """Meanwhile it is our working folder, since `posix_spawn` can't give a process another."""
    with suppress(FileExistsError):
        os.mkdir(parent, 0o700)
    folder = os.path.join(parent, os.urandom(4).hex())
    users_folder = os.open(".", getattr(os, "O_PATH", os.O_RDONLY))
    try:
        os.mkdir(folder)
        os.chdir(folder)
        yield folder
    finally:
        os.fchdir(users_folder)
        os.close(users_folder)
        remove(folder)


def file_left_in(folder: str) -> str:
    """The first by name, or "". A subfolder doesn't count, since libraries make those for their caches."""
    with suppress(OSError), os.scandir(folder) as entries:
        names = (entry.name for entry in entries if entry.is_file() and not _CRASH_DUMP.fullmatch(entry.name))
        return min(names, default="")
    return ""


def remove(folder: str) -> None:
    """Whatever a program has made there, however deep and with whatever permissions. No link is followed."""
    if os.path.islink(folder):
        return
    with suppress(OSError):  # plain files are the usual case
        for name in os.listdir(folder):
            os.unlink(os.path.join(folder, name))
        os.rmdir(folder)
    if os.path.exists(folder):
        search_path = os.pathsep.join([os.defpath, *os.get_exec_path()])
        shell = os.posix_spawn("/bin/sh", ["sh", "-c", _REMOVE_ANYTHING, folder], {"PATH": search_path})
        os.waitpid(shell, 0)
