"""Numbers and long texts, as people read them. A missing number is a dash."""

import numpy as np
import pandas as pd


def count(value: float) -> str:
    return "-" if pd.isna(value) else f"{value:,.0f}"


def counted(number: float, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{count(number)} {noun}s"


def figure(value: float) -> str:
    """To three digits."""
    if pd.isna(value):
        return "-"
    return count(value) if value >= 100 else np.format_float_positional(value, 3, fractional=False, trim="-")


def factor(ratio: float) -> str:
    return "-" if pd.isna(ratio) else f"{figure(ratio)}x"


def duration(seconds: float) -> str:
    if pd.isna(seconds):
        return "-"
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{figure(seconds * scale)} {unit}"


def percent(share: float) -> str:
    """Rounding never makes it none or all."""
    return f"{min(max(share, 0.001), 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"


def short(text: str, length: int = 40) -> str:
    return text if len(text) <= length else text[:length] + "…"


def short_board(board: str) -> str:
    if len(board) <= 200:
        return board
    rows = board.split("/")
    return f"(a {len(rows)} × {len(rows[0].split())} board)"
