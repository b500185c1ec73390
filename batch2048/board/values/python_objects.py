"""Python's objects as text that the parsers read."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np

from batch2048.board.values.names import MAX_RECORD

_LISTS_OF_NUMBERS = re.compile(r"[][0-9., ]*")


def text_of(value: object) -> str | None:
    """Python's own spelling of a board is one that the board parser reads."""
    try:
        if type(value) is list and _LISTS_OF_NUMBERS.fullmatch(spelled := str(value)) and "..." not in spelled:
            return spelled
        text = value if value is None or type(value) is str else str(_plain(value))
    except (ValueError, RecursionError):  # thousands of digits, or of nested lists
        return "enormous"
    return text if text is None or text.isascii() else text.encode(errors="backslashreplace").decode()


def _plain(value: object) -> object:
    if isinstance(value, str):  # of NumPy, or an enum's member
        return str.__str__(value)
    if isinstance(value, np.float16 | np.float32):
        return float(str(value))
    if hasattr(value, "__array__"):
        array = np.asanyarray(value)
        plain = array.tolist()  # a masked cell becomes None, which is empty
        return _plain(plain) if array.ndim and array.dtype == object else plain
    if isinstance(value, set | frozenset):
        return f"set({value})"  # its braces would pass for a row's
    if isinstance(value, bytes | Mapping) or not isinstance(value, Iterable):
        return value
    return list(map(_plain, islice(value, MAX_RECORD)))
