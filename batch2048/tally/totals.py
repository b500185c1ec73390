"""Counts and sums that can be added to each other."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from batch2048.boards import Array
from batch2048.tally.rows import GRADES, Rows, numbers

MOST_GROUPS = 10_000
OTHER_VALUES = ...  # stands for the values that come after so many groups

# A sum is followed by the number of rows that have such a value.
SUMS = (*GRADES, "seconds", "timed", "nodes", "with_nodes", "length", "with_length", "reached", "decided")
PEAKS = ("max_tile", "worst", "peak_mb")

NO_TILE = 255
_STEPS = 900  # numbers of three digits, in each power of ten


@dataclass
class Histogram:
    """How often each small whole number occurs."""

    values: Array = field(default_factory=lambda: np.zeros(0, np.uint8))  # in rising order
    counts: Array = field(default_factory=lambda: np.zeros(0, np.uint8))

    @classmethod
    def of(cls, values: Array, weights: Array | None = None) -> "Histogram":
        if not len(values):
            return cls()
        values = values.astype(np.intp)
        least = values.min()
        counts = np.bincount(values - least, weights)
        present = np.flatnonzero(counts > 0)
        return cls(_narrowed(present + least), _narrowed(counts[present]))

    def __add__(self, other: "Histogram") -> "Histogram":
        if not len(self.values):
            return other
        return Histogram.of(np.concatenate([self.values, other.values]), np.concatenate([self.counts, other.counts]))


def _narrowed(values: Array) -> Array:
    return values.astype(np.min_scalar_type(int(values.max())))


def time_steps(seconds: Array) -> Array:
    """Times to three digits, numbered from a nanosecond up."""
    seconds = np.clip(seconds, 1e-9, 1e9)
    decades = (np.log10(seconds) + 9).astype(np.intp)
    digits = np.rint(seconds * (10.0 ** (11 - np.arange(19)))[decades])
    return decades * _STEPS + np.maximum(digits - 100, 0)


def seconds_of(steps: Array) -> Array:
    decades, digits = np.divmod(steps.astype(np.intp), _STEPS)
    return (digits + 100) / 10.0 ** (11 - decades)


def tile_codes(tiles: Array) -> Array:
    """As in `boards.py`, with NO_TILE for any number that is no tile: a wrong solver may say anything."""
    fractions, codes = np.frexp(tiles)
    return np.where((tiles == 0) | (fractions == 0.5), codes, NO_TILE)


class Groups:
    """SUMS and PEAKS for each solver and value of some columns. A key is the solver, then the values."""

    def __init__(self) -> None:
        self.places: dict[tuple[Any, ...], int] = {}
        self.sums, self.peaks = np.zeros((0, len(SUMS))), np.zeros((0, len(PEAKS)))

    def add(self, rows: Rows, group: Array, keys: list[tuple[Any, ...]]) -> None:
        count = len(keys)
        grades = np.bincount(group * len(GRADES) + rows.grade, minlength=count * len(GRADES))
        sums = [grades.reshape(count, -1)]
        solved_lengths = np.where(rows.ok, rows.length, np.nan)
        for values in (
            rows.seconds,
            rows.nodes,
            solved_lengths,
            rows.optional("reached", pa.bool_()),
        ):
            sums += _sum_and_count(values, group, count)
        peaks = [_peak(values, group, count) for values in (rows.tile, rows.seconds, numbers(rows.table["peak_mb"]))]
        self._add(keys, np.column_stack(sums), np.column_stack(peaks))

    def merge(self, other: "Groups") -> None:
        self._add(list(other.places), other.sums, other.peaks)

    def _add(self, keys: list[tuple[Any, ...]], sums: Array, peaks: Array) -> None:
        places = np.array([self._place(key) for key in keys], np.intp)
        if new := len(self.places) - len(self.sums):
            self.sums = np.concatenate([self.sums, np.zeros((new, len(SUMS)))])
            self.peaks = np.concatenate([self.peaks, np.full((new, len(PEAKS)), np.nan)])
        np.add.at(self.sums, places, sums)
        np.fmax.at(self.peaks, places, peaks)

    def _place(self, key: tuple[Any, ...]) -> int:
        if key not in self.places and len(self.places) >= MOST_GROUPS:
            key = (key[0], *[OTHER_VALUES] * (len(key) - 1))
        return self.places.setdefault(key, len(self.places))


def _sum_and_count(values: Array | None, group: Array, count: int) -> list[Array]:
    if values is None:
        return [np.zeros(count)] * 2
    known = ~np.isnan(values)
    if not known.all():
        values, group = values[known], group[known]
    if count == 1:
        return [np.array([values.sum()]), np.array([len(values)])]
    return [np.bincount(group, values, count), np.bincount(group, minlength=count)]


def _peak(values: Array, group: Array, count: int) -> Array:
    if count == 1:
        return np.fmax.reduce(values, keepdims=True)
    peaks = np.full(count, np.nan)
    np.fmax.at(peaks, group, values)
    return peaks
