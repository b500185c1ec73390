"""From a block to records that are ready to solve."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array, Boards, depth_number
from batch2048.errors import excerpt, notice
from batch2048.inputs.block import Block
from batch2048.inputs.board_columns import board_sizes, board_tiles
from batch2048.inputs.doubts import voice_doubts
from batch2048.inputs.result_files import table_of
from batch2048.inputs.sheet import Sheet, per_value, rows_where, sheet_of
from batch2048.rules import DEFAULT_DEPTH
from batch2048.solvers.interface import UNKNOWN
from batch2048.values.faults import TOO_LONG
from batch2048.values.names import MAX_RECORD
from batch2048.values.notation import ALL_TILES, parse_depth, parse_target, whole_number
from batch2048.values.reading import ANY_SHAPE, Reading
from batch2048.values.shapes import arrange

_NO_VALUE = ("", "na", "n/a", "nan", "null", "none", "<na>")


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
    depth: float | None = None
    target: int | None = None
    kept: Mapping[str, str] = field(default_factory=dict)  # name in the results: name in the input
    several_inputs: bool = False
    earlier: Mapping[str, pa.Schema] = field(default_factory=dict)  # by input, if the results that it holds are wanted
    takes_targets: bool = True  # whether the run could have one

    def wanted(self) -> dict[str, str]:
        """The input's columns that options name, with the option."""
        named = {name: f"--column {role}" for role, name in self.reading.columns.items() if role != "board"}
        return dict.fromkeys(self.kept.values(), "--keep") | named

    def read(self, block: Block) -> Records:
        sheet = sheet_of(_within_limit(block))
        earlier = table_of(sheet, self.earlier[block.origin]) if self.earlier else None
        ids = self.ids(sheet)
        kept = {name: sheet.named(given, exact_first=True) for name, given in self.kept.items()}
        boards = self._boards(sheet)
        depths, expected = self._depths_and_answers(sheet)
        boards = replace(boards, depths=depths)
        targets = None
        if self.target is not None or "target" in self.reading.columns:
            targets = self._targets(sheet, boards, expected)
            boards = boards.aiming_at(targets)
        faults = {row: block.message(row, fault) for row, fault in sheet.faults.items()}
        names = set(filter(sheet.find, self.wanted()))
        return Records(block, ids, boards, expected, targets, faults, kept, names, earlier)

    def ids(self, sheet: Sheet) -> pa.Array:
        given = sheet.named(self.reading.name_of("id"))
        is_given = np.asarray(pc.binary_length(given)) > 0
        if is_given.all():
            return given
        numbers = pa.array(np.arange(len(sheet)) + sheet.block.first + 1).cast(pa.string())
        if self.several_inputs:
            numbers = pc.binary_join_element_wise(sheet.block.origin, numbers, ":")
        return pc.if_else(is_given, given, numbers) if is_given.any() else numbers

    def _boards(self, sheet: Sheet) -> Boards:
        shape = self.reading.shape
        sizes = board_sizes(sheet, self.reading)
        tiles = board_tiles(sheet, self.reading, sizes)
        if sheet.block.layout.result_version:  # it may hold rectangles
            stated = _numbers(sheet, "size", _parse_answer)[0]
            shape = shape or ANY_SHAPE
            sizes = np.where(stated == tiles.counts, stated, 0)
        tiles.faults |= _earlier_faults(sheet, "board") | sheet.faults
        boards = arrange(tiles, shape, sizes)
        sheet.faults = tiles.faults
        used = list(self.kept.values())
        if self.target is not None or sheet.block.layout.result_version or not self.takes_targets:
            used.append("target")  # so that no hint names an option that can't help
        voice_doubts(sheet, tiles, boards, self.reading, used)
        return boards

    def _depths_and_answers(self, sheet: Sheet) -> tuple[Array, Array]:
        name = self.reading.name_of("depth")
        depths, depth_faults = _numbers(sheet, name, lambda text: depth_number(parse_depth(text)))
        expected, faults = _numbers(sheet, self.reading.name_of("expected"), _parse_answer)
        if self.depth is None:
            depth_faults |= _earlier_faults(sheet, name)
            depths[depths == UNKNOWN] = DEFAULT_DEPTH
            depths[list(depth_faults)] = UNKNOWN
            faults |= depth_faults
        else:
            overruled = (depths != UNKNOWN) & (depths != depth_number(self.depth))
            overruled[list(depth_faults)] = True
            if (expected[overruled] != UNKNOWN).any():
                notice(f"--depth {self.depth} overrules the depth of some records, so their `expected` is set aside")
            depths[:] = depth_number(self.depth)
            expected[overruled] = UNKNOWN
        sheet.faults = faults | sheet.faults
        return depths, expected

    def _targets(self, sheet: Sheet, boards: Boards, expected: Array) -> Array:
        """Sets aside the `expected` of the records that have one."""
        targets = np.full(len(sheet), self.target or UNKNOWN)
        if self.target is None:
            parse = _parse_answer if self.earlier else parse_target  # a result's target may be any sum of tiles
            targets, faults = _numbers(sheet, self.reading.name_of("target"), parse)
            sheet.faults = faults | sheet.faults
        if (whole := targets == ALL_TILES).any():
            targets[whole] = np.where(boards.sizes > 0, boards.tile_sums(), UNKNOWN)[whole]
        if (expected[targets != UNKNOWN] != UNKNOWN).any():
            notice("`expected` is set aside, since a search for a target goes no higher than that tile")
        expected[targets != UNKNOWN] = UNKNOWN
        return targets


def _within_limit(block: Block) -> Block:
    """Readers let longer records of text pass, since a result file may have them."""
    layout = block.layout
    if not layout.split or layout.result_version or layout.unit != "line":
        return block
    texts = block.batch[0]
    if pc.max(pc.binary_length(texts)).as_py() <= MAX_RECORD:
        return block
    is_long = pc.greater(pc.utf8_length(pc.ascii_rtrim(texts, "\r\n")), MAX_RECORD)
    emptied = pa.record_batch([pc.if_else(is_long, "", texts)], block.batch.schema)
    return replace(block, batch=emptied, faults=block.faults | dict.fromkeys(rows_where(is_long), TOO_LONG))


def _earlier_faults(sheet: Sheet, name: str) -> dict[int, str]:
    """An invalid row of a result file stays so, with its first cause, until its empty cell is filled in."""
    if not sheet.block.layout.result_version or not sheet.find(name):
        return {}
    is_invalid = pc.equal(sheet.named("status"), "invalid")
    is_empty = pc.equal(sheet.named(name).fill_null(""), "")
    errors = sheet.named("error")
    return {row: error for row in rows_where(pc.and_(is_invalid, is_empty)) if (error := errors[row].as_py())}


def _parse_answer(text: str) -> int:
    answer = whole_number(text)
    if answer is None:
        raise ValueError(f"the expected answer {excerpt(text)} is not a whole number")
    return answer


def _numbers(sheet: Sheet, name: str, parse: Callable[[str], int]) -> tuple[Array, dict[int, str]]:
    if not sheet.find(name):
        return np.full(len(sheet), UNKNOWN), {}
    texts, indices = per_value(sheet.named(name))
    numbers = np.full(len(texts), UNKNOWN)
    causes = {}
    for index, text in enumerate(texts):
        if text.strip().casefold() not in _NO_VALUE:
            try:
                numbers[index] = parse(text)
            except ValueError as error:
                causes[index] = str(error)
    faulty = np.flatnonzero(np.isin(indices, list(causes))).tolist()
    return numbers[indices], {row: causes[indices[row]] for row in faulty}
