"""Why a source can't be read on. Whoever finds that out need not know the source's name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from batch2048.errors import UserError


@dataclass
class Refusal(Exception):
    cause: str
    line: int = 0


@contextmanager
def about(origin: str) -> Iterator[None]:
    """Makes a refusal an error for the user, with the name."""
    try:
        yield
    except Refusal as refusal:
        place = f"{origin}, line {refusal.line}" if refusal.line else origin
        raise UserError(f"{place}: {refusal.cause}") from None
