"""Failures that the user can mend, and notices that need no action."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Notices = dict[str, str]  # kind: text

_notices: ContextVar[tuple[Notices, bool]] = ContextVar("notices")  # those so far, and whether they are held


class UserError(ValueError):
    """The job can't be done. The command line prints it as one line and exits with status 2."""


class UsageError(UserError):
    """An option is wrong. The command line adds where to look it up."""


def notice(text: str, kind: str | None = None) -> None:
    """Within `each_notice_once`, only the first of a kind is said. By default, the text is the kind."""
    said, held = _notices.get((Notices(), False))
    if (kind or text) not in said and not held:
        logging.getLogger("batch2048").warning("%s", text)
    said.setdefault(kind or text, text)


@contextmanager
def each_notice_once(held: bool = False, said: Notices | None = None) -> Iterator[Notices]:
    """Notices that are `held` are only collected, for a worker to send to its parent. `said` goes on from before."""
    said = {} if said is None else said
    token = _notices.set((said, held))
    try:
        yield said
    finally:
        _notices.reset(token)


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
