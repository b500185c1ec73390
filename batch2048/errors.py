"""Failures that the user can mend, and notices that need no action."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

Notices = dict[str, str]  # kind: text

_thread = threading.local()


class UserError(ValueError):
    """The job can't be done. The command line prints it as one line and exits with status 2."""


class UsageError(UserError):
    """The command line adds the command's usage."""


def notice(text: str, kind: str | None = None) -> None:
    """Within `each_notice_once`, only the first of a kind is said. By default, the text is the kind."""
    said, held = getattr(_thread, "notices", (Notices(), False))
    if (kind or text) not in said and not held:
        logging.getLogger("batch2048").warning("%s", text)
    said.setdefault(kind or text, text)


@contextmanager
def each_notice_once(held: bool = False, said: Notices | None = None) -> Iterator[Notices]:
    """Notices that are `held` are only collected, for a worker to send to its parent. `said` goes on from before."""
    said = {} if said is None else said
    before, _thread.notices = getattr(_thread, "notices", None), (said, held)
    try:
        yield said
    finally:
        _thread.notices = before
        if before is None:
            del _thread.notices


@contextmanager
def naming(path: object) -> Iterator[None]:
    """A failed write, such as on a full disk, doesn't say where by itself."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


def excerpt(text: str, length: int = 40) -> str:
    """Users' text, quoted and short enough for a message."""
    return repr(text if len(text) <= length else text[:length] + "…")


def printable(text: str) -> str:
    """Users' text with line breaks, terminal codes and undecodable bytes spelled out."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
