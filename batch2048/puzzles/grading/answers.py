"""A file of answers, read into arrays. What is wrong with one answer costs only its row."""

import ast
import json
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.values.names import ANSWER_ROLES
from batch2048.board.values.notation import plain_name, whole_number
from batch2048.board.values.python_objects import text_of
from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.block import Block
from batch2048.inputs.layout.columns import no_such_column
from batch2048.inputs.layout.reading import BoardsLike, Reading
from batch2048.inputs.layout.refusal import about
from batch2048.inputs.sheet import Sheet, sheet_of
from batch2048.inputs.sources import MemorySource, sources_of
from batch2048.pool.in_order import in_order
from batch2048.puzzles.replies import Found, find_answer
from batch2048.puzzles.written_moves import read_moves
from batch2048.reports.document.wording import visible
from batch2048.reports.tally.rows import without_blanks
from batch2048.results.columns import TEXT, WHOLE

_NOT_A_NUMBER = -1  # a tile that is never right
_NO_VALUE = ("na", "n/a", "#n/a", "<na>", "nan", "null", "none")
# Python spells a list with single quotes. In double ones, `["L", "U"]` is more likely one reply than two.
_SPELLED_LIST = re.compile(r"""(?i)(?!\[(\s*"(left|right|up|down|[lrud←→↑↓])",?)*\s*\]$)\[[\[\s]*(["']|None|null)""")
_GRADED_COLUMNS = ("verdict", "tile_correct", "best_moves")  # enough to tell the rows that `grade` wrote
_FOUND = pa.struct(dict.fromkeys(Found._fields, TEXT))
_TILE = pa.struct({"tile": WHOLE, "cause": TEXT})


class Answers(NamedTuple):
    """What an answer does not have is null."""

    block: Block  # only its places
    ids: pa.Array
    written: pa.Array
    extracted: pa.Array
    moves: pa.Array  # as letters
    causes: pa.Array  # of its being unreadable
    tiles: pa.Array
    tile_causes: pa.Array  # a tile that can't be read leaves the moves to be graded, if there are any
    may_be_tile_only: pa.Array  # a blank cell of a table, beside a tile, is either no move or no word on the moves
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
        self._named = columns
        self._reading = Reading.of({"format": format, "records": records}, encoding=boards.encoding, anchor="id")
        self._reading = replace(self._reading, columns={"id": boards.name_of("id"), **columns})
        self._blocks = self._checked_blocks()
        self._head = list(islice(self._blocks, 2))
        self.names = sheet_of(self._head[0]).names if self._head else []

    def read(self, jobs: int | None) -> Generator[Answers, None, None]:
        return in_order(partial(_read, self._reading, self.extract), chain(self._head, self._blocks), jobs)

    def spelled(self, name: str, later_names: Iterable[str] = ()) -> str:
        """A column's name as the answers have it."""
        return next((known for known in [*later_names, *self.names] if plain_name(known) == plain_name(name)), name)

    def look_for(self, name: str, beside_the_answers: Sequence[str], complaint: str) -> None:
        """Refuses an unknown column, unless a later file or record may yet bring it."""
        known = dict.fromkeys([*self.names, *beside_the_answers])
        if plain_name(name) not in map(plain_name, known):
            complaint += f" column {excerpt(name)}; there are {visible(', '.join(known), 400)}"
            may_name_more = len(self._head) > 1 and (len(self.sources) > 1 or sheet_of(self._head[0]).keys)
            if not may_name_more:
                raise UserError(complaint)
            notice(complaint + ", so far")

    def _checked_blocks(self) -> Iterator[Block]:
        for source in self.sources:
            if isinstance(source, MemorySource):
                source.origin = "answers"
            for block in source.blocks(self._reading):
                if block.first == 0:
                    self._check_columns(sheet_of(block))
                yield block

    def _check_columns(self, sheet: Sheet) -> None:
        names = _names(sheet, self._reading) | dict(self._named)
        claim = "max_tile" if sheet.find(names["max_tile"]) and not self.extract else "moves"
        for role in ("id", *self._named, claim):
            if not sheet.find(names[role]) and (sheet.names or not sheet.faults):  # broken JSON names nothing
                with about(sheet.block.origin):
                    raise no_such_column(sheet.names, self._reading, role)


def read_each(read: Callable[[str], object], texts: pa.Array, kind: pa.DataType) -> pa.Array:
    """Reads each different text once. A null stays one."""
    encoded = texts.dictionary_encode()
    return pa.array(map(read, encoded.dictionary.to_pylist()), kind).take(encoded.indices)


def _names(sheet: Sheet, reading: Reading) -> dict[str, str]:
    """For each role. The answers need not call their id as the boards do."""
    names = {role: reading.name_of(role) for role in ANSWER_ROLES}
    return names if sheet.find(names["id"]) else names | {"id": "id"}


def _read(reading: Reading, extract: bool, block: Block) -> Answers:
    is_graded = set(_GRADED_COLUMNS) <= set(block.layout.names)
    if is_graded:  # its text is guarded against spreadsheets, as a result file's is
        block = replace(block, layout=replace(block.layout, result_version=2))
    sheet = sheet_of(block)
    names = _names(sheet, reading)
    ids, written, stated = map(sheet.named, names.values())
    used = set(map(plain_name, names.values()))
    other_names = dict.fromkeys(name for name in sheet.names if name and plain_name(name) not in used)

    # From records to answers: a list of replies has several, and a `missing` row of an earlier grading has none.
    records = np.arange(len(sheet))
    if is_graded:
        verdicts = np.where(without_blanks(written).is_null(), sheet.named("verdict").fill_null(""), "has moves")
        records = records[verdicts != "missing"]
        written = written.take(pa.array(records, mask=np.isin(verdicts[records], ["", "unreadable"])))
    elif extract:
        texts = written.to_pylist()
        samples = list(map(_replies, texts, _are_lists(sheet, names["moves"], texts)))
        records = records.repeat(list(map(len, samples)))
        written = pa.array(chain.from_iterable(samples), TEXT)
    ids = ids.take(records)
    others = {name: sheet.named(name, exact_first=True).take(records) for name in other_names}

    extracted, moves, move_causes = read_each(find_answer if extract else _plain_moves, written, _FOUND).flatten()
    tiles, tile_causes = read_each(_tile, stated.take(records), _TILE).flatten()
    is_blank = pc.and_(pc.equal(pc.utf8_trim_whitespace(written), ""), block.layout.is_table and not is_graded)
    has_none = pc.coalesce(moves, move_causes).is_null()
    causes = pc.coalesce(
        pa.array(map(sheet.faults.get, records.tolist()), TEXT),
        pc.if_else(without_blanks(ids).is_null(), "the answer has no id", None),
        pc.if_else(pc.and_(has_none, tiles.is_null()), "the answer has neither moves nor a max_tile", None),
        pc.if_else(pc.or_kleene(has_none, is_blank), tile_causes, None),
        move_causes,
    )
    may_be_tile_only = pc.and_(is_blank, tiles.is_valid())
    block = replace(block, batch=None, places=block.places[records])
    return Answers(block, ids, written, extracted, moves, causes, tiles, tile_causes, may_be_tile_only, others)


def _are_lists(sheet: Sheet, name: str, texts: list[str | None]) -> Sequence[object]:
    """Lists come as text, like any cell. Only JSON and Arrow can tell them from text that looks like one."""
    for index in sheet.find(name):
        if sheet.keys and sheet.block.layout.unit != "item":
            return [bytes(record.get(sheet.names[index], b""))[:1] == b"[" for record in cast(list[dict], sheet.keys)]
        if pa.types.is_nested(sheet.column(index).type):
            return [True] * len(sheet)
    return [text and _SPELLED_LIST.match(text) for text in texts]


def _replies(text: str | None, is_list: object) -> Sequence[str | None]:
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


def _tile(text: str) -> tuple[int | None, str | None]:
    if text.strip().casefold() in ("", "-", *_NO_VALUE):
        return None, None
    tile = whole_number(text)
    if tile is None:
        return _NOT_A_NUMBER, f"the max_tile {excerpt(text, 20)} is not a whole number"
    return tile, None
