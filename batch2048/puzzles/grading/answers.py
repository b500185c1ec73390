"""A file of answers, read into arrays. What is wrong with one answer costs only its row."""

import ast
import json
import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.block import Block
from batch2048.inputs.layout.columns import no_such_column
from batch2048.inputs.sheet import Sheet, per_value, sheet_of
from batch2048.inputs.sources import MemorySource, Source, sources_of
from batch2048.puzzles.replies import Found, find_answer
from batch2048.puzzles.written_moves import read_moves
from batch2048.runner.in_order import in_order
from batch2048.values.names import ANSWER_ROLES
from batch2048.values.notation import whole_number
from batch2048.values.python_objects import text_of
from batch2048.values.reading import BoardsLike, Reading

NO_TILE, NOT_A_NUMBER = -1, -2

_NO_VALUE = ("na", "n/a", "#n/a", "<na>", "nan", "null", "none")
# Python spells a list with single quotes. In double ones, `["L", "U"]` is more likely one reply than two.
_SPELLED_LIST = re.compile(r"""(?i)(?!\[(\s*"(left|right|up|down|[lrud←→↑↓])",?)*\s*\]$)\[[\[\s]*(["']|None|null)""")
_GRADED_COLUMNS = ("verdict", "tile_correct", "best_moves")  # enough to tell the rows that `grade` wrote


@dataclass
class Answers:
    block: Block  # only its places
    ids: pa.Array
    written: pa.Array
    extracted: pa.Array  # for each different spelling
    moves: Array  # likewise, as letters; None where there are none, or they can't be read
    spelling: Array  # which of those each answer has
    may_be_tile_only: Array  # a blank cell of a table, beside a tile, is either no move or no word on the moves
    tiles: Array
    is_unreadable: Array
    errors: Array
    others: dict[str, pa.Array]


class AnswerFile:
    """Looks at its start at once, so that what is wrong with it is said before any board is solved."""

    def __init__(
        self,
        given: BoardsLike,
        format: str | None,
        columns: Mapping[str, str],
        records: str | None,
        extract: bool,
        boards: Reading,
    ) -> None:
        if not isinstance(columns, Mapping) or not set(columns) <= set(ANSWER_ROLES):
            raise UserError(f"the answers' columns are some of {', '.join(ANSWER_ROLES)}, unlike {columns!r}")
        self.sources = sources_of(given, format)
        self.extract = extract
        self._named = list(columns)
        self._reading = Reading(format, boards.encoding, anchor="id", records=records)
        self._reading.columns = {"id": boards.name_of("id"), **columns}
        blocks = chain.from_iterable(map(self._blocks, self.sources))
        head = list(islice(blocks, 2))
        sheet = sheet_of(head[0]) if head else None
        self.names = list(sheet.names) if sheet else []
        self.may_name_more = sheet is not None and len(head) > 1 and (len(self.sources) > 1 or bool(sheet.keys))
        self._all_blocks = chain(head, blocks)

    def read(self, jobs: int | None) -> Generator[Answers, None, None]:
        return in_order(partial(_read, self._reading, self.extract), self._all_blocks, jobs)

    def _blocks(self, source: Source) -> Iterator[Block]:
        if isinstance(source, MemorySource):
            source.origin = "answers"
        for block in source.blocks(self._reading):
            if block.first == 0:
                self._check_columns(block)
            yield block

    def _check_columns(self, block: Block) -> None:
        sheet = sheet_of(block)
        present = {role for role in ANSWER_ROLES if sheet.find(self._reading.name_of(role))}
        if sheet.find("id") and "id" not in self._named:
            present.add("id")
        for role in ("id", *self._named, "max_tile" if "max_tile" in present and not self.extract else "moves"):
            if role not in present and (sheet.names or not sheet.faults):  # broken JSON names nothing
                raise no_such_column(block.origin, sheet.names, self._reading, role)


def _read(reading: Reading, extract: bool, block: Block) -> Answers:
    is_graded = set(_GRADED_COLUMNS) <= set(block.layout.names)
    if is_graded:  # its text is guarded against spreadsheets, as a result file's is
        block = replace(block, layout=replace(block.layout, result_version=2))
    sheet = sheet_of(block)
    names = {role: reading.name_of(role) for role in ANSWER_ROLES}
    if not sheet.find(names["id"]):
        names["id"] = "id"
    ids, written, stated = map(sheet.named, names.values())
    used = {index for name in names.values() for index in sheet.find(name)}
    other_names = dict.fromkeys(name for index, name in enumerate(sheet.names) if name and index not in used)
    others = {name: sheet.named(name, exact_first=True) for name in other_names}
    faults = np.full(len(sheet), None)
    faults[list(sheet.faults)] = list(sheet.faults.values())

    # From records to answers: a list of replies has several, and a `missing` row of an earlier grading has none.
    records = np.arange(len(sheet))
    if is_graded:
        verdicts = others["verdict"].fill_null("").to_numpy(zero_copy_only=False)
        is_blank = pc.equal(written, "").fill_null(True)
        gave_no_moves = pc.and_(is_blank, np.isin(verdicts, ["", "missing", "unreadable"]))
        records = records[~np.asarray(gave_no_moves) | (verdicts != "missing")]
        written = pc.if_else(gave_no_moves, pa.nulls(len(sheet), pa.string()), written).take(records)
    elif extract:
        samples = list(map(_replies, written.to_pylist(), _are_lists(sheet, names["moves"])))
        records = records.repeat(list(map(len, samples)))
        written = pa.array(chain.from_iterable(samples), pa.string())
    ids = ids.take(records)
    faults = faults[records]
    others = {name: values.take(records) for name, values in others.items()}
    block = replace(block, batch=None, places=block.places[records])

    spellings = written.dictionary_encode(null_encoding="encode")
    texts = spellings.dictionary.to_pylist()
    spelling = spellings.indices.to_numpy()
    read = find_answer if extract else _plain_moves
    found = [Found() if text is None else read(text) for text in texts]
    extracted, moves, move_causes = _unzipped(found, 3)
    tile_texts, tile_text = per_value(stated.take(records))
    tiles, tile_causes = _unzipped(list(map(_tile, tile_texts)), 2)[:, tile_text]
    tiles = tiles.astype(np.int64)
    is_blank = np.array([text is not None and not text.strip() for text in texts], bool)[spelling]
    is_blank &= block.layout.is_table and not is_graded

    # A tile that can't be read leaves the moves to be graded, if there are any.
    causes = move_causes[spelling]
    has_none = np.array([answer == Found() for answer in found], bool)[spelling]
    says_nothing = (has_none & (tiles < 0)) | (is_blank & (tiles == NOT_A_NUMBER))
    causes[says_nothing] = tile_causes[says_nothing]
    causes[has_none & (tiles == NO_TILE)] = "the answer has neither moves nor a max_tile"
    causes[np.asarray(pc.equal(ids, "").fill_null(True))] = "the answer has no id"
    causes = np.where(faults, faults, causes)
    is_unreadable = causes.astype(bool)
    errors = np.where(is_unreadable, causes, tile_causes)
    for row in np.flatnonzero(errors).tolist():
        errors[row] = f"{block.place(row)}: {errors[row]}"

    extracted = pa.array(extracted, pa.string())
    may_be_tile_only = is_blank & (tiles >= 0)
    return Answers(
        block, ids, written, extracted, moves, spelling, may_be_tile_only, tiles, is_unreadable, errors, others
    )


def _unzipped(tuples: Sequence[tuple], length: int) -> Array:
    return np.array(tuples, object).reshape(-1, length).T


def _are_lists(sheet: Sheet, name: str) -> list[bool | None]:
    """Lists come as text, like any cell. JSON and Arrow can tell them from text that looks so; None is no telling."""
    for index in sheet.find(name):
        if sheet.keys and sheet.block.layout.unit != "item":
            return [bytes(record.get(sheet.names[index], b""))[:1] == b"[" for record in cast(list[dict], sheet.keys)]
        if pa.types.is_nested(sheet.column(index).type):
            return [True] * len(sheet)
    return [None] * len(sheet)


def _replies(text: str | None, is_list: bool | None) -> Sequence[str | None]:
    if is_list is None:
        is_list = bool(_SPELLED_LIST.match(text or ""))
    for parse in (json.loads, ast.literal_eval) if is_list and text else ():
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return _flattened(parse(str(text))) or [None]
    return [text]


def _flattened(value: object) -> list[str | None]:
    if isinstance(value, list):
        return [reply for item in value for reply in _flattened(item)]
    return [text_of(value)]


def _plain_moves(text: str) -> Found:
    if text.strip().casefold() in _NO_VALUE:
        return Found()
    try:
        moves = read_moves(text)
    except ValueError as error:
        return Found(cause=f"{error}" + "; --extract reads a whole reply" * bool(find_answer(text).moves))
    items = (text.count('"') + text.count("'")) // 2
    if text.startswith("[") and 1 < items < len(moves):
        notice("the items of a list are joined into one sequence; if each is a sample of its own, use --extract")
    return Found(moves=moves)


def _tile(text: str) -> tuple[int, str | None]:
    if text.strip().casefold() in ("", "-", *_NO_VALUE):
        return NO_TILE, None
    tile = whole_number(text)
    if tile is None or not 0 <= tile < 2**63:
        return NOT_A_NUMBER, f"the max_tile {excerpt(text, 20)} is not a whole number"
    return tile, None
