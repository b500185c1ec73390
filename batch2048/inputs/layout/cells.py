"""Where a table's records and cells end, if they may be in quotes. This is compiled code.

Python's csv module has a limit on a cell that only the whole process can change, and Arrow's reader loses the records
after a stray quote.
"""

from typing import Annotated, NamedTuple

import numpy as np
import pyarrow as pa

from batch2048.board.boards import Array
from batch2048.compiling import compiled, entry_point, int64, reads, writes

_SOUND, _OPEN_QUOTE, _STRAY_QUOTE = range(3)
_CAUSES = {
    _OPEN_QUOTE: "a quote never closes; is it a stray one, or is the file truncated?",
    _STRAY_QUOTE: "stray quote: a separator must follow the quote that ends a cell",
}
_QUOTE, _SPACE, _CR, _LF = b'" \r\n'


class Cut(NamedTuple):
    records: pa.Array  # with their line ends
    lines_before: Array  # each record, and the rest
    faults: dict[int, str]
    rest: str  # a last record whose quote is still open


def cut_records(text: str, separator: str, spaced: bool, is_last: bool) -> Cut:
    """Takes whole lines. Quotes are strict, or a stray one would join all rows up to the next.

    A broken record costs one line. If `spaced`, a quote also opens after spaces.
    """
    encoded = text.encode()
    data = np.frombuffer(encoded, np.uint8)
    bounds, lines_before, flaws = np.zeros((3, encoded.count(b"\n") + encoded.count(b"\r") + 2), np.int64)
    count = _find_records(data, ord(separator), spaced, is_last, bounds, lines_before, flaws)
    faults = {row: _CAUSES[flaws[row]] for row in np.flatnonzero(flaws[:count]).tolist()}
    rest = encoded[bounds[count] :].decode()
    return Cut(texts_between(bounds[: count + 1], data), lines_before[: count + 1], faults, rest)


def split_cells(records: pa.Array, separator: str, spaced: bool) -> pa.ListArray:
    """Takes sound records without their line ends. The cells lose their quotes."""
    _, offsets, buffer = records.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(records) + 1, 4 * records.offset)
    data = np.frombuffer(buffer, np.uint8)
    unquoted = np.empty(len(data), np.uint8)
    cell_bounds = np.zeros(np.count_nonzero(data == ord(separator)) + len(bounds), np.int32)
    row_bounds = np.zeros(len(bounds), np.int32)
    _find_cells(data, bounds, ord(separator), spaced, unquoted, cell_bounds, row_bounds)
    return pa.ListArray.from_arrays(row_bounds, texts_between(cell_bounds[: row_bounds[-1] + 1], unquoted))


def cells_of_column(rows: pa.ListArray, index: int) -> pa.Array:
    """Empty where a row is too short."""
    offsets = rows.offsets.to_numpy()
    return rows.values.take(pa.array(offsets[:-1] + index, mask=np.diff(offsets) <= index)).fill_null("")


def texts_between(bounds: Array, data: Array | bytes) -> pa.Array:
    """Of UTF-8."""
    return pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(data))


@entry_point
def _find_records(
    data: Annotated[Array, reads(np.uint8)],
    separator: int,
    spaced: bool,
    is_last: bool,
    bounds: Annotated[Array, writes(np.int64)],
    lines_before: Annotated[Array, writes(np.int64)],
    flaws: Annotated[Array, writes(np.int64)],
) -> int:
    """Returns their count."""
    count = start = 0
    broken_until = 0  # a line before it that opens a quote would come to the same end, so each is taken alone
    while start < len(data):
        end, flaw = _end_of_record(data, start, separator, spaced, start < broken_until)
        if flaw != _SOUND:
            if start >= broken_until and flaw == _OPEN_QUOTE and not is_last:
                break
            broken_until = max(broken_until, end)
            end = _end_of_line(data, start)
            flaw = _end_of_record(data, start, separator, spaced, True)[1]
        lines = lines_before[count]
        while start < end:
            start = _end_of_line(data, start)
            lines += 1
        flaws[count] = flaw
        count += 1
        bounds[count] = end
        lines_before[count] = lines
    return count


@compiled
def _end_of_record(data: Array, at: int, separator: int, spaced: bool, is_one_line: bool) -> tuple[int, int]:
    """Also its flaw. With a stray quote, the end is the start of that quote's line."""
    line_start = at
    is_quoted = False
    starts_cell = True
    while at < len(data):
        byte = data[at]
        if _ends_line(byte):
            at = line_start = _end_of_line(data, at)
            if not is_quoted or is_one_line:
                break
            continue
        at += 1
        if not is_quoted:
            is_quoted = starts_cell and byte == _QUOTE
            starts_cell = byte == separator or (starts_cell and spaced and byte == _SPACE)
        elif byte == _QUOTE:
            following = int64(data[at]) if at < len(data) else _LF
            if following == _QUOTE:
                at += 1
            elif following == separator or _ends_line(following):
                is_quoted = False
            else:
                return line_start, _STRAY_QUOTE
    return at, _OPEN_QUOTE if is_quoted else _SOUND


@compiled
def _ends_line(byte: int) -> bool:
    return (byte == _CR) | (byte == _LF)


@compiled
def _end_of_line(data: Array, at: int) -> int:
    while at < len(data) and not _ends_line(data[at]):
        at += 1
    if at + 1 < len(data) and data[at] == _CR and data[at + 1] == _LF:
        at += 1
    return min(at + 1, len(data))


@entry_point
def _find_cells(
    data: Annotated[Array, reads(np.uint8)],
    bounds: Annotated[Array, reads(np.int32)],
    separator: int,
    spaced: bool,
    unquoted: Annotated[Array, writes(np.uint8)],
    cell_bounds: Annotated[Array, writes(np.int32)],
    row_bounds: Annotated[Array, writes(np.int32)],
) -> None:
    cells = length = 0
    for row in range(len(bounds) - 1):
        at = int64(bounds[row])
        end = int64(bounds[row + 1])
        while at <= end:  # a cell, and the separator after it
            while spaced and at < end and data[at] == _SPACE:
                at += 1
            is_quoted = at < end and data[at] == _QUOTE
            at += is_quoted
            while at < end and (is_quoted or data[at] != separator):
                if is_quoted and data[at] == _QUOTE:
                    at += 1
                    is_quoted = at < end and data[at] == _QUOTE  # two stand for one
                    if not is_quoted:
                        continue
                unquoted[length] = data[at]
                length += 1
                at += 1
            at += 1
            cells += 1
            cell_bounds[cells] = length
        row_bounds[row + 1] = cells
