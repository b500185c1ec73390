"""Linux's Landlock, which lets any process give up the right to change files, for itself and all that it starts.

It binds a thread for good. So each program is started by a thread of its own, which is much cheaper than a fork.
"""

import ctypes
import os
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # system calls, the same on every CPU
_ASK_FOR_VERSION = _PATH_BENEATH = 1
_PR_SET_NO_NEW_PRIVS = 38

_WRITE_FILE = 1 << 1
_REMOVE = 0b11 << 4  # a folder, a file
_MAKE_DEVICE = 1 << 6 | 1 << 11
_MAKE_OTHER = 0b1111 << 7 | 1 << 12  # a folder, a file, a socket, a pipe, a symbolic link
_REFER = 1 << 13  # to link or move a file into another folder. Version 1 never allows it
_TRUNCATE = 1 << 14  # from version 3, which came with Linux 6.2

_libc = ctypes.CDLL(None, use_errno=True)


def _call(number: int, *arguments: int | bytes) -> int:
    words = (ctypes.c_long(word) if isinstance(word, int) else word for word in (number, *arguments))
    result: int = _libc.syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result


def _version() -> int:
    if sys.platform == "linux":
        with suppress(OSError):
            return _call(_CREATE_RULESET, 0, 0, _ASK_FOR_VERSION)
    return 0


VERSION = _version()  # 0 where there is no Landlock


def writing_only_in(folder: str, start: Callable[[], None]) -> None:
    """Calls `start`. A process that it starts can write to devices, and change files only in the folder."""
    if not VERSION:
        start()
        return
    errors: list[Exception] = []

    def start_restricted() -> None:
        try:
            _restrict_this_thread(folder)
            start()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=start_restricted)
    thread.start()
    thread.join()
    if errors:
        raise errors[0]


def _restrict_this_thread(folder: str) -> None:
    writing = _WRITE_FILE | (_TRUNCATE if VERSION >= 3 else 0)
    changing = writing | _REMOVE | _MAKE_OTHER | (_REFER if VERSION >= 2 else 0)
    ruleset = _call(_CREATE_RULESET, struct.pack("=Q", changing | _MAKE_DEVICE), 8, 0)
    try:
        _allow(ruleset, folder, changing)
        with suppress(FileNotFoundError):
            _allow(ruleset, "/dev", writing)
            _allow(ruleset, "/dev/shm", changing)  # semaphores and shared memory are files there
        _libc.prctl(*map(ctypes.c_ulong, (_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)))
        _call(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _allow(ruleset: int, folder: str, rights: int) -> None:
    opened = os.open(folder, os.O_PATH)
    try:
        _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, opened), 0)
    finally:
        os.close(opened)
