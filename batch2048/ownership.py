"""A command has its process to itself. The Python API is a guest in its caller's."""

from contextvars import ContextVar

is_command = ContextVar("is_command", default=False)


def keep_freed_memory() -> None:
    """For a process that is ours. Fetching memory anew from the system for each block is slow."""
    bytes(2**24)  # glibc now keeps twice that
