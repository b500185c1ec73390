"""From a block to records that are ready to solve."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array, Boards, depth_number
from batch2048.board.rules import DEFAULT_DEPTH
from batch2048.board.values.column_text import as_texts
from batch2048.board.values.names import LINE_TOO_LONG, MAX_RECORD, TOO_LONG
from batch2048.board.values.notation import ALL_TILES, ANY_SHAPE, parse_depth, parse_target
from batch2048.board.values.shapes import arrange
from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.block import Block, rows_longer_than
from batch2048.inputs.board_columns import board_tiles
from batch2048.inputs.doubts import blame_odd_lengths, mention_unused_columns, name_ways_out, refuse_unused_depth
from batch2048.inputs.kept import refuse_later_keys
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import about
from batch2048.inputs.result_files import table_of
from batch2048.inputs.sheet import Sheet, parse_answer, rows_where, sheet_of
from batch2048.options import spelled
from batch2048.results.columns import TEXT
from batch2048.solvers.interface import UNKNOWN


@dataclass
class Records:
    block: Block
    ids: pa.Array
    boards: Boards  # a depth is UNKNOWN where it could not be read
    expected: Array
    targets: Array | None  # as asked for, so perhaps no tile; `boards.targets` has those that are
    faults: dict[int, str]  # with file and line
    kept: dict[str, pa.Array]
    names: set[str]  # those of `RecordReader.wanted` that the block has
    earlier: pa.Table | None  # the results that the input holds, if they are wanted

    def __len__(self) -> int:
        return len(self.boards)


@dataclass(frozen=True)
class RecordReader:
    """All that a process must know to read a dataset's blocks."""

    reading: Reading
    depth: float | None
    target: int | None
    kept: Mapping[str, str]  # name in the results: name in the input
    several_inputs: bool
    earlier: Mapping[str, pa.Schema]  # by input, if the results that it holds are wanted
    takes_targets: bool = True  # whether the run could have one
    kept_types: Mapping[str, pa.DataType] = field(default_factory=dict)  # by name in the results; the rest are text

    def as_text(self) -> "RecordReader":
        """One whose kept columns are all text."""
        return replace(self, kept_types=dict.fromkeys(self.kept, TEXT))

    def wanted(self) -> dict[str, str]:
        """The input's columns that options name, with the option."""
        named = {
            name: spelled("columns", {role: name}) for role, name in self.reading.columns.items() if role != "board"
        }
        return dict.fromkeys(self.kept.values(), spelled("keep")) | named

    def read(self, block: Block) -> Records:
        """A record with several faults gets the first that is found."""
        sheet = sheet_of(_within_limit(block))
        with about(block.origin):
            if self.depth is None:
                refuse_unused_depth(sheet.names, self.reading)
            if self.reading.keep_all:
                refuse_later_keys(sheet, self.reading, list(self.kept.values()))
        earlier = table_of(sheet, self.earlier[block.origin]) if self.earlier else None
        ids = self.ids(sheet)
        kept = {name: self._kept_column(sheet, name) for name in self.kept}
        boards = self._boards(sheet)
        expected = self._depths_and_answers(sheet, boards.depths)
        targets = None
        if self.target or "target" in self.reading.columns:
            targets = self._targets(sheet, boards)
            cause = "`expected` is set aside, since a search for a target goes no higher than that tile"
            _set_aside(expected, targets != UNKNOWN, cause)
            boards = boards.aiming_at(targets)
        faults = block.messages(sheet.faults)
        names = set(filter(sheet.find, self.wanted()))
        return Records(block, ids, boards, expected, targets, faults, kept, names, earlier)

    def ids(self, sheet: Sheet) -> pa.Array:
        name = self.reading.name_of("id")
        if not sheet.find(name):
            return self._numbers(sheet.block)
        given = sheet.named(name)
        is_given = np.asarray(pc.binary_length(given)) > 0
        return given if is_given.all() else pc.if_else(is_given, given, self._numbers(sheet.block))

    def _kept_column(self, sheet: Sheet, name: str) -> pa.Array:
        values = sheet.values(self.kept[name], exact_first=True)
        kind = self.kept_types.get(name, TEXT)
        if values.type == kind:
            return values
        if kind == TEXT:
            return as_texts(values)
        if values.null_count == len(values):
            return pa.nulls(len(values), kind)
        try:
            return values.cast(kind)
        except pa.ArrowException as error:
            column = f"the column {excerpt(self.kept[name])} is {values.type} here and {kind} in another input"
            raise UserError(f"{sheet.block.origin}: {column}, and {error}; give it one type in all") from None

    def _numbers(self, block: Block) -> pa.Array:
        numbers = pa.array(np.arange(block.first + 1, block.first + len(block) + 1)).cast(TEXT)
        return pc.binary_join_element_wise(block.origin, numbers, ":") if self.several_inputs else numbers

    def _boards(self, sheet: Sheet) -> Boards:
        shape = self.reading.shape
        tiles, sizes = board_tiles(sheet, self.reading)
        is_result = sheet.layout.result_version
        if is_result:  # it may hold rectangles
            stated = sheet.numbers("size", strict=False)
            shape = shape or ANY_SHAPE
            sizes = np.where(stated == tiles.counts, stated, 0)
            _keep_invalid(sheet, "board")
        blame_odd_lengths(sheet, tiles, self.reading)
        tiles.faults |= sheet.faults
        boards = arrange(tiles, shape, np.full(len(sheet), sizes))
        sheet.faults = tiles.faults
        used = list(self.kept.values())
        if self.target or is_result or not self.takes_targets:
            used.append("target")  # so that no hint names an option that can't help
        mention_unused_columns(sheet, self.reading, used)
        name_ways_out(sheet.faults)
        return boards

    def _depths_and_answers(self, sheet: Sheet, depths: Array) -> Array:
        """Fills in the depths, and returns the expected answers."""
        name = self.reading.name_of("depth")
        usual = depth_number(DEFAULT_DEPTH if self.depth is None else self.depth)
        depths[:] = sheet.numbers(name, lambda text: depth_number(parse_depth(text)), usual, self.depth is None)
        expected = sheet.numbers(self.reading.name_of("expected"))
        if self.depth is not None:
            cause = (
                f"{spelled('depth', self.depth)} overrules the depth of some records, so their `expected` is set aside"
            )
            _set_aside(expected, depths != usual, cause)
            depths[:] = usual
        elif sheet.layout.result_version and sheet.find(name):
            depths[_keep_invalid(sheet, name)] = UNKNOWN
        return expected

    def _targets(self, sheet: Sheet, boards: Boards) -> Array:
        if self.target:
            targets = np.full(len(sheet), self.target)
        else:  # a result's target may be any sum of tiles
            targets = sheet.numbers(self.reading.columns["target"], parse_answer if self.earlier else parse_target)
        whole = targets == ALL_TILES
        targets[whole] = np.where(boards.sizes[whole], boards[whole].tile_sums(), UNKNOWN)
        return targets


def _set_aside(expected: Array, rows: Array, cause: str) -> None:
    if (expected[rows] != UNKNOWN).any():
        notice(cause)
    expected[rows] = UNKNOWN


def _within_limit(block: Block) -> Block:
    """Readers let longer records of text pass, since a result file may have them."""
    layout = block.layout
    if not layout.split or layout.result_version or layout.unit != "line":
        return block
    faults = {row: TOO_LONG if fault == LINE_TOO_LONG else fault for row, fault in block.faults.items()}
    return replace(block, faults=faults).with_faults(
        dict.fromkeys(rows_longer_than(MAX_RECORD, block.batch[0]), TOO_LONG)
    )


def _keep_invalid(results: Sheet, name: str) -> list[int]:
    """An invalid row of a result file stays so, with its first cause, until its empty cell is filled in."""
    statuses, cells, errors = map(results.named, ("status", name, "error"))
    rows = [row for row in rows_where(pc.equal(statuses, "invalid")) if errors[row].as_py() and not cells[row].as_py()]
    for row in rows:
        results.blame(row, errors[row].as_py())
    return rows
