"""A fault is the text that says why a record is no board. Where its kind matters, its class tells it."""


class Fault(str):
    hint = ""  # for a user who can give options


class Broken(Fault):
    """Takes the place of a record's text that could not be read, so that the record keeps its number and its row."""


class NotSquare(Fault):
    """A rectangle where none is allowed."""


class MaybeExponent(Fault):
    """A small number that is no tile."""

    hint = "; if the numbers are exponents, use --log2"


TOO_LONG = Broken("the record is longer than the limit of 1 MB")


def with_hint(fault: str) -> str:
    return fault + getattr(fault, "hint", "")
