"""Failures that the user can mend, and notices that need no action."""

import logging

notice = logging.getLogger("batch2048").warning


class UserError(ValueError):
    """The job can't be done. The command line prints it as one line and exits with status 2."""


def excerpt(text: str, length: int = 40) -> str:
    """Users' text, quoted and short enough for a message."""
    return repr(text if len(text) <= length else text[:length] + "…")


def printable(text: str) -> str:
    """Users' text with line breaks, terminal codes and undecodable bytes spelled out."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
