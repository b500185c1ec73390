"""Columns to lines of text, in one compiled pass. Casts and joins in Arrow take four times as long.

around[0]  cell  around[1]  cell  ...  around[-1]
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.compiling import compiled, entry_point, inlined, int64, reads, writes
from batch2048.compiling.vectors import load, store, unsigned, zeros32
from batch2048.results.columns import is_constant

_TEXT, _WHOLE, _REAL = range(3)
_NO_NUMBER = -1
_BILLION = 10**9  # a real is counted in billionths, since Arrow would write a short time with an exponent
LONGEST_NUMBER = 20
_STEP = 32  # bytes that are copied at once, and so may be read and written past a text's end


def lines_of(columns: Sequence[pa.Array], around: Sequence[str], null: str) -> Array:
    """As bytes. `null` stands for an empty cell."""
    fixed = [around[0]]  # the text before each column that varies, and after the last
    texts: list[pa.Array] = []
    numbers = [np.zeros(0, np.int64)]
    places = []  # of each such column: its kind, and where it starts among the texts or the numbers
    for column, after in zip(columns, around[1:]):
        kind = _kind_of(column)
        if kind != _REAL and is_constant(column):  # as most are
            fixed[-1] += "".join(_as_text(column[:1], null).to_pylist()) + after
            continue
        fixed.append(after)
        places.append((kind, sum(map(len, texts if kind == _TEXT else numbers))))
        if kind == _TEXT:
            texts.append(_as_text(column, null))
        else:
            numbers.append(_as_whole(column))

    _, bounds, data = pa.concat_arrays([*texts, pa.array([*fixed, null, " " * _STEP])]).buffers()
    count = len(columns[0])
    lines = np.empty(len(data) + count * (len("".join(fixed).encode()) + LONGEST_NUMBER * len(numbers)), np.uint8)
    end = _write(
        count,
        np.array(places, np.int64).reshape(-1, 2),
        np.concatenate(numbers),
        data.address,
        np.frombuffer(bounds, np.int32),
        sum(map(len, texts)),
        lines,
    )
    return lines[:end]


def _kind_of(column: pa.Array) -> int:
    """Arrow spells all that is unusual: negative, huge or of another type."""
    if column.type in (pa.int64(), pa.float64()):
        least, most = pc.min_max(column).as_py().values()
        if least is not None and 0 <= least <= most < _BILLION:
            return _WHOLE if column.type == pa.int64() else _REAL
    return _TEXT


def _as_text(column: pa.Array, null: str) -> pa.Array:
    return column.cast(pa.string()).fill_null(null)


def _as_whole(column: pa.Array) -> Array:
    if column.type == pa.float64():
        column = pc.add(pc.multiply(column, _BILLION), 0.5).cast(pa.int64(), safe=False)
    return column.fill_null(_NO_NUMBER).to_numpy()


@entry_point
def _write(
    count: int,
    places: Annotated[Array, reads(np.int64, 2)],
    numbers: Annotated[Array, reads(np.int64)],
    texts: int,
    bounds: Annotated[Array, reads(np.int32)],
    first_fixed: int,
    lines: Annotated[Array, writes(np.uint8)],
) -> int:
    """`texts` is the address of the cells' texts, the fixed ones and the null. Returns the length of the lines."""
    last_fixed = first_fixed + len(places)
    at = 0
    for row in range(count):
        for column in range(len(places)):
            at = _copy(texts, bounds, first_fixed + column, lines, at)
            kind = places[column, 0]
            cell = places[column, 1] + row
            if kind == _TEXT:
                at = _copy(texts, bounds, cell, lines, at)
            elif numbers[cell] == _NO_NUMBER:
                at = _copy(texts, bounds, last_fixed + 1, lines, at)
            elif kind == _WHOLE:
                at = _spell(numbers[cell], 1, lines, at)
            else:
                at = _spell_real(numbers[cell], lines, at)
        at = _copy(texts, bounds, last_fixed, lines, at)
    return at


@inlined
def _copy(texts: int, bounds: Array, index: int, lines: Array, at: int) -> int:
    start = bounds[unsigned(index)]
    length = bounds[unsigned(index + 1)] - start
    done = 0
    while True:
        store(lines.ctypes.data + unsigned(at + done), load(zeros32(), texts + start + done))
        done += _STEP
        if done >= length:
            return at + length


@inlined
def _spell_real(billionths: int, lines: Array, at: int) -> int:
    point = _spell(billionths // _BILLION, 1, lines, at)
    lines[point] = ord(".")
    at = _spell(billionths % _BILLION, 9, lines, point + 1)
    while lines[at - 1] == ord("0"):
        at -= 1
    return point if at == point + 1 else at


@compiled
def _spell(number: int, least_digits: int, lines: Array, at: int) -> int:
    digits = 1
    power = 10
    while power <= number:
        digits += 1
        power *= 10
    end = at + max(digits, least_digits)
    for place in range(end - 1, at - 1, -1):
        lines[unsigned(place)] = ord("0") + int64(unsigned(number) % unsigned(10))
        number = int64(unsigned(number) // unsigned(10))
    return end
