"""A command has its process to itself. The Python API is a guest in its caller's."""

from contextvars import ContextVar

is_command = ContextVar("is_command", default=False)
