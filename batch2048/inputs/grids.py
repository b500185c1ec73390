"""Tables that have a line for each row of a board."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.values.notation import tile_text
from batch2048.board.values.pictures import EMPTY_MARKS
from batch2048.inputs.block import BOARDS, Block, block_of_boards
from batch2048.inputs.judge import missing_boards
from batch2048.inputs.layout.cells import cells_of_column
from batch2048.inputs.layout.grids import Grids, mark_of
from batch2048.inputs.layout.grouping import BLANK, EMPTY, IGNORED, ROW, UNCLEAR
from batch2048.inputs.layout.header import Heading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.layout.separator import Dialect
from batch2048.inputs.sheet import per_value, rows_where
from batch2048.results.columns import TEXT

_GRIDS = replace(BOARDS, of_grids=True)
_PLAIN_CELL = re.compile(r"[\d\s.]*")


def read_grids(
    records: Iterator[Block], dialect: Dialect, grids: Grids, heading: Heading | None, size: int, place: tuple[str, int]
) -> Iterator[Block]:
    """`size` is that of each board, or 0. `place` is the file, and the line that may count the grids."""
    origin, count_line = place
    header = heading.names if heading and heading.has_header else []
    found = 0
    for lines, spans in _grouped((_lines(block, dialect, grids, heading) for block in records), grids):
        starts, ends = np.array(spans).T
        bounds = np.append(0, np.cumsum(ends - starts))
        rows = lines.take(np.repeat(starts - bounds[:-1], ends - starts) + np.arange(bounds[-1]))
        boards = pc.binary_join(pa.ListArray.from_arrays(bounds, rows["tiles"]), "/")
        faults: dict[int, str] = {}
        for row in rows_where(rows["fault"].is_valid()):
            faults.setdefault(int(np.searchsorted(bounds, row, "right")) - 1, rows["fault"][row].as_py())
        firsts = lines.take(starts)  # a grid takes its other columns from its first line
        others = [(name, cells_of_column(firsts["cells"], index)) for index, name in enumerate(header)]
        block = block_of_boards([("", boards), *others], [size] * len(spans), firsts["line"].to_numpy(), faults)
        yield replace(block, layout=_GRIDS)
        found += len(spans)
    if fault := missing_boards(grids.count, found, f"{origin}, line {count_line}"):
        yield block_of_boards([(name, [""]) for name in ["", *header]], [0], np.array([count_line]), {0: fault})


def _grouped(batches: Iterator[pa.RecordBatch], grids: Grids) -> Iterator[tuple[pa.RecordBatch, list[tuple[int, int]]]]:
    """Some lines, with the starts and ends of the whole grids among them."""
    lines = next(batches, None)
    top = grids.grouping.top
    while lines is not None:
        following = next(batches, None)
        marks = lines["mark"].to_numpy().tobytes().decode()
        skipped = min(top, len(lines))
        top -= skipped
        lines = lines[skipped:]
        spans, odd, rest = grids.grouping.grids_in(marks[skipped:], is_last=following is None)
        if odd is not None:
            raise Refusal(f"the grids are not spaced as the first ones are: {UNCLEAR}", lines["line"][odd].as_py())
        if spans:
            yield lines, spans
        lines = None if following is None else pa.concat_batches([lines[rest:], following])


def _lines(block: Block, dialect: Dialect, grids: Grids, heading: Heading | None) -> pa.RecordBatch:
    """Those that are not ignored, each with its mark and the text of its tiles."""
    rows = dialect.rows(block.batch[0])
    offsets = rows.offsets.to_numpy()
    counts = np.diff(offsets)
    texts, indices = per_value(rows.values)
    is_filled = np.array([bool(text.strip()) for text in texts])[indices]
    is_odd = np.array([not _PLAIN_CELL.fullmatch(text) and text not in EMPTY_MARKS for text in texts])[indices]

    marks = np.where(counts > 1, ord(EMPTY), ord(BLANK)).astype(np.uint8)
    marks[np.logical_or.reduceat(is_filled, offsets[:-1])] = ord(ROW)
    odd_rows = np.flatnonzero(np.logical_or.reduceat(is_odd, offsets[:-1]))
    marks[odd_rows] = [ord(mark_of(row, heading)) for row in rows.take(odd_rows).to_pylist()]
    marks[list(block.faults)] = ord(ROW)

    tiles = pa.array(["0" if text.strip() in EMPTY_MARKS else tile_text(text) for text in texts], TEXT)
    if grids.columns:
        width = len(heading.names) if heading and heading.has_header else max(grids.columns) + 1
        cells, offsets = _of_the_board(offsets, is_filled, grids, width)
        indices = indices[cells]
    lines = {
        "line": block.places,
        "mark": marks,
        "tiles": pc.binary_join(pa.ListArray.from_arrays(offsets, tiles.take(indices)), " "),
        "fault": pa.array(map(block.faults.get, range(len(block))), TEXT)
        if block.faults
        else pa.nulls(len(block), TEXT),
        "cells": rows if heading else pa.nulls(len(block)),
    }
    is_ignored = (marks == ord(IGNORED)) | (grids.grouping.is_double_spaced & (marks == ord(BLANK)))
    return pa.record_batch(lines).filter(~is_ignored) if is_ignored.any() else pa.record_batch(lines)


def _of_the_board(offsets: Array, is_filled: Array, grids: Grids, width: int) -> tuple[Array, Array]:
    """The cells in the grids' columns, in their order, and each row's bounds among them.

    Filled cells beyond the table's `width` come along, and make their row too long.
    """
    counts = np.diff(offsets)
    rows = np.repeat(np.arange(len(counts)), counts)
    columns = np.minimum(np.arange(len(rows)) - offsets[rows], width)
    ranks = np.full(width + 1, -1)
    ranks[[*grids.columns, width]] = np.arange(len(grids.columns) + 1)
    cells = np.flatnonzero((ranks[columns] >= 0) & ((columns < width) | is_filled))
    in_order = cells[np.argsort(rows[cells] * (width + 1) + ranks[columns[cells]], kind="stable")]
    return in_order, np.searchsorted(cells, offsets)
