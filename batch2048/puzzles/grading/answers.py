"""A file of answers, read into arrays. What is wrong with one answer costs only its row."""

from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, cast

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.values.names import ANSWER_ROLES
from batch2048.board.values.notation import is_no_value, plain_name, whole_number
from batch2048.errors import UserError, excerpt
from batch2048.inputs.block import Block
from batch2048.inputs.layout.columns import no_such_column
from batch2048.inputs.layout.reading import BoardsLike, Reading
from batch2048.inputs.layout.refusal import about
from batch2048.inputs.sheet import Sheet, sheet_of
from batch2048.inputs.sources import MemorySource, sources_of
from batch2048.options import spelled
from batch2048.pool.in_order import in_order
from batch2048.puzzles.grading.options import GradeOptions
from batch2048.puzzles.grading.samples import holds_samples, samples_in
from batch2048.puzzles.messages import replies_in
from batch2048.puzzles.replies import NO_ANSWER, Found, find_answer
from batch2048.puzzles.written_moves import read_moves
from batch2048.reports.document.wording import visible
from batch2048.reports.tally.rows import without_blanks
from batch2048.results.columns import FORMAT_VERSION, TEXT, WHOLE

_NOT_A_NUMBER = -1  # a tile that is never right
_GRADED_COLUMNS = ("verdict", "tile_correct", "best_moves")  # enough to tell the rows that `grade` wrote
_MOST_KEYS = 256  # past that many in a block of JSON, the rare ones share a column
_RARE_KEYS = "other_keys"
_FOUND = pa.struct(dict.fromkeys(Found._fields, TEXT))
_TILE = pa.struct({"tile": WHOLE, "cause": TEXT})


class Answers(NamedTuple):
    """What an answer does not have is null."""

    block: Block  # only its places
    records: Array  # the number of each one's record in its source, from 0
    ids: pa.Array
    written: pa.Array
    extracted: pa.Array
    moves: pa.Array  # as letters
    causes: pa.Array  # of its being unreadable
    tiles: pa.Array
    tile_causes: pa.Array  # a tile that can't be read leaves the moves to be graded, if there are any
    may_be_tile_only: pa.Array  # a blank cell of a table, beside a tile, is either no move or no word on the moves
    others: dict[str, pa.Array]  # as text
    types: dict[str, pa.DataType]  # of those columns, where their source has types


class AnswerFile:
    """Looks at its start at once, so that what is wrong with it is said before any board is solved."""

    def __init__(self, given: BoardsLike, options: GradeOptions, boards: Reading) -> None:
        self.sources = sources_of(given, options.answer_format)
        self._options = options
        self._reading = Reading(
            format=options.answer_format,
            encoding=options.answer_encoding or boards.encoding,
            columns={"id": boards.name_of("id"), "model": options.model or "model", **options.answer_columns},
            records=options.answer_records,
            anchor="id",
        )
        self._blocks = self._checked_blocks()
        self._head = list(islice(self._blocks, 2))
        self.names: list[str] = []
        self._may_name_more = False  # whether a later file or record may bring a column
        if self._head:
            start = sheet_of(self._head[0])
            self.names = start.names
            self._may_name_more = len(self._head) > 1 and (len(self.sources) > 1 or bool(start.keys))
            if not options.has_replies:
                _Reader(self._reading, options, (), False).read(self._head[0].sample())  # it may refuse samples

    def read(self, needed: Iterable[str], keeps_all: bool, jobs: int | None) -> Generator[Answers, None, None]:
        """Of the other columns, only the `needed` ones are read, unless it `keeps_all`."""
        reader = _Reader(self._reading, self._options, set(map(plain_name, needed)), keeps_all)
        return in_order(reader.read, chain(self._head, self._blocks), jobs)

    def look_for(self, name: str, beside_the_answers: Sequence[str], complaint: str) -> str | None:
        """Refuses an unknown column. If a later file or record may yet bring it, returns that refusal instead."""
        known = dict.fromkeys([*self.names, *beside_the_answers])
        if plain_name(name) in map(plain_name, known):
            return None
        complaint += f" column {excerpt(name)}; there are {visible(', '.join(known), 400)}"
        if not self._may_name_more:
            raise UserError(complaint)
        return complaint

    def _checked_blocks(self) -> Iterator[Block]:
        for source in self.sources:
            if isinstance(source, MemorySource):
                source.origin = "answers"
            for block in source.blocks(self._reading):
                if block.first == 0:
                    self._check_columns(sheet_of(block))
                yield block

    def _check_columns(self, sheet: Sheet) -> None:
        named = self._options.answer_columns
        names = _names(sheet, self._reading) | dict(named)
        states_tiles = sheet.find(names["max_tile"]) and not self._options.has_replies
        is_broken = sheet.faults and not sheet.names  # broken JSON names nothing
        for role in ("id", *named, "max_tile" if states_tiles else "moves"):
            if not sheet.find(names[role]) and not is_broken:
                with about(sheet.block.origin):
                    raise no_such_column(sheet.names, self._reading, role)


def read_each(read: Callable[[str], object], texts: pa.Array, kind: pa.DataType) -> pa.Array:
    """Reads each different text once. A null stays one."""
    encoded = texts.dictionary_encode()
    return pa.array(map(read, encoded.dictionary.to_pylist()), kind).take(encoded.indices)


@dataclass(frozen=True)
class _Reader:
    """All that a worker must know to read a block."""

    reading: Reading
    options: GradeOptions
    needed: Collection[str]  # plain names
    keeps_all: bool

    def read(self, block: Block) -> Answers:
        is_graded = set(_GRADED_COLUMNS) <= set(block.layout.names)
        if is_graded:  # its text is guarded against spreadsheets, as a result file's is
            block = replace(block, layout=replace(block.layout, result_version=FORMAT_VERSION))
        sheet = sheet_of(block)
        names = _names(sheet, self.reading)
        ids = sheet.named(names["id"])
        records, written = self._answers_of_records(sheet, names["moves"], is_graded)
        stated = sheet.named(names["max_tile"])
        others = self._other_columns(sheet, set(map(plain_name, names.values())))

        ids = ids.take(records)
        read_text = partial(_answer_in, self.options.answer_label) if self.options.has_replies else _plain_moves
        extracted, moves, move_causes = read_each(read_text, written, _FOUND).flatten()
        tiles, tile_causes = read_each(_tile, stated.take(records), _TILE).flatten()
        is_blank = pc.and_(pc.equal(pc.utf8_trim_whitespace(written), ""), block.layout.is_table and not is_graded)
        has_none = pc.coalesce(moves, move_causes).is_null()
        nothing = "there is no reply" if self.options.has_replies else "the answer has neither moves nor a max_tile"
        causes = pc.coalesce(
            pa.array(map(sheet.faults.get, records.tolist()), TEXT),
            pc.if_else(without_blanks(ids).is_null(), "the answer has no id", None),
            pc.if_else(pc.and_(has_none, tiles.is_null()), nothing, None),
            pc.if_else(pc.or_kleene(has_none, is_blank), tile_causes, None),
            move_causes,
        )
        return Answers(
            block=replace(block, batch=None, places=block.places[records]),
            records=block.first + records,
            ids=ids,
            written=written,
            extracted=extracted,
            moves=moves,
            causes=causes,
            tiles=tiles,
            tile_causes=tile_causes,
            may_be_tile_only=pc.and_(is_blank, tiles.is_valid()),
            others={name: values.take(records) for name, values in others.items()},
            types=_types_of(sheet, others),
        )

    def _answers_of_records(self, sheet: Sheet, name: str, is_graded: bool) -> tuple[Array, pa.Array]:
        """Each answer's record, and its moves or its reply as written.

        A list of replies is several answers, and a `missing` row of an earlier grading is none.
        """
        written = sheet.named(name)
        records = np.arange(len(sheet))
        if is_graded:
            verdicts = np.where(without_blanks(written).is_null(), sheet.named("verdict").fill_null(""), "has moves")
            records = records[verdicts != "missing"]
            return records, written.take(pa.array(records, mask=np.isin(verdicts[records], ["", "unreadable"])))
        if self.options.has_replies:
            samples = samples_in(sheet, name, self.options.answer_label)
            return records.repeat(list(map(len, samples))), pa.array(chain.from_iterable(samples), TEXT)
        for text in written.filter(pc.starts_with(written, "[")).unique().to_pylist():
            if holds_samples(text):
                place = sheet.block.place(written.index(text).as_py())
                advice = f"if each is a sample, use {spelled('extract', True)}; if they are one answer, join them"
                raise UserError(f"{place}: the items of {excerpt(text)} have several moves; {advice}")
        return records, written

    def _other_columns(self, sheet: Sheet, used: set[str]) -> dict[str, pa.Array]:
        names = [name for name in dict.fromkeys(sheet.names) if name and plain_name(name) not in used]
        unneeded = {name for name in names if plain_name(name) not in self.needed}
        if not self.keeps_all:
            left_out = unneeded
        elif sheet.keys and len(names) > _MOST_KEYS:  # a column for each would grow with the square of the records
            counts = Counter(chain.from_iterable(sheet.keys))
            left_out = {name for name in unneeded - set(sheet.layout.partitions) if 10 * counts[name] < len(sheet)}
        else:
            left_out = set()
        columns = {name: sheet.named(name, exact_first=True) for name in names if name not in left_out}
        if self.keeps_all and left_out:
            name = _RARE_KEYS
            while name in columns:
                name += "_"
            columns[name] = _gathered(cast(Sequence[dict[str, object]], sheet.keys), left_out)
        return columns


def _types_of(sheet: Sheet, names: Iterable[str]) -> dict[str, pa.DataType]:
    return {} if sheet.layout.split else {name: sheet.values(name, exact_first=True).type for name in names}


def _gathered(records: Sequence[dict[str, object]], names: set[str]) -> pa.Array:
    """Those keys of each record, as a JSON object."""
    parts = ({name: value for name, value in record.items() if name in names} for record in records)
    return pa.array((msgspec.json.encode(part) if part else None for part in parts), TEXT)


def _names(sheet: Sheet, reading: Reading) -> dict[str, str]:
    """For each role. The answers need not call their id as the boards do."""
    names = {role: reading.name_of(role) for role in ANSWER_ROLES}
    return names if sheet.find(names["id"]) else names | {"id": "id"}


def _answer_in(labels: tuple[str, ...], reply: str) -> Found:
    found = find_answer(reply, labels)
    if found.cause == NO_ANSWER and not labels:
        return Found(cause=f"{NO_ANSWER}; for another label, use {spelled('answer_label', 'NAME')}")
    return found


def _plain_moves(text: str) -> Found:
    if text.strip(" -") and is_no_value(text):  # a blank is no move, and a dash might be
        return Found()
    try:
        return Found(moves=read_moves(text))
    except ValueError as error:
        if any(reply and find_answer(reply).moves for reply in replies_in(text)):
            return Found(cause=f"{error}; {spelled('extract', True)} reads a whole reply")
        return Found(cause=str(error))


def _tile(text: str) -> tuple[int | None, str | None]:
    if is_no_value(text):
        return None, None
    tile = whole_number(text)
    if tile is None:
        return _NOT_A_NUMBER, f"the max_tile {excerpt(text, 20)} is not a whole number"
    return tile, None
