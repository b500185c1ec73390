"""Numbers and long texts, as people read them."""

import numpy as np

from batch2048.errors import printable

count = "{:,.0f}".format


def counted(number: float, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{count(number)} {noun}s"


def figure(value: float) -> str:
    """To three digits."""
    return count(value) if value >= 100 else np.format_float_positional(value, 3, fractional=False, trim="-")


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{figure(seconds * scale)} {unit}"


def percent(share: float) -> str:
    """Rounding never makes it none or all."""
    return f"{np.clip(share, 0.001, 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"


def and_more(lines: list[str], total: int) -> list[str]:
    """The first lines of a list of so many."""
    return [*lines, f"and {total - len(lines):,} more"] if total > len(lines) else lines


def short(text: str, length: int = 40) -> str:
    return text if len(text) <= length else text[:length] + "…"


def visible(text: str, length: int = 5000) -> str:
    """Every format passes all its text through here, so no name or message is too long, or holds a control code."""
    return printable(short(text, length))
