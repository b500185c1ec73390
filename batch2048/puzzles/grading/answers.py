"""A file of answers, read into arrays. What is wrong with one answer costs only its row."""

from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.errors import UserError, excerpt
from batch2048.inputs.block import Block
from batch2048.inputs.layout.columns import no_such_column
from batch2048.inputs.sheet import per_value, sheet_of
from batch2048.inputs.sources import MemorySource, Source, sources_of
from batch2048.puzzles.written_moves import read_moves
from batch2048.runner.in_order import in_order
from batch2048.values.names import ANSWER_ROLES
from batch2048.values.notation import whole_number
from batch2048.values.reading import Reading

NO_TILE, NOT_A_NUMBER = -1, -2

_NO_VALUE = ("", "nan", "null", "none")


@dataclass
class Answers:
    block: Block  # only its places
    ids: pa.Array
    written: pa.Array
    moves: Array  # as letters, for each different spelling; None where there are none, or they can't be read
    spelling: Array  # which of those each answer has
    may_be_tile_only: Array  # a blank cell of a table, beside a tile, is either no move or no word on the moves
    tiles: Array
    is_unreadable: Array
    errors: Array
    others: dict[str, pa.Array]

    def __len__(self) -> int:
        return len(self.ids)


class AnswerFile:
    """Looks at its start at once, so that what is wrong with it is said before any board is solved."""

    def __init__(self, given: Any, format: str | None, columns: Mapping[str, str], boards: Reading) -> None:
        if not isinstance(columns, Mapping) or not set(columns) <= set(ANSWER_ROLES):
            raise UserError(f"the answers' columns are some of {', '.join(ANSWER_ROLES)}, unlike {columns!r}")
        self.sources = sources_of(given, format)
        self._named = list(columns)
        self._reading = Reading(format, boards.encoding, anchor="id")
        self._reading.columns = {"id": boards.name_of("id"), **columns}
        blocks = chain.from_iterable(map(self._blocks, self.sources))
        head = list(islice(blocks, 2))
        sheet = sheet_of(head[0]) if head else None
        self.names = list(sheet.names) if sheet else []
        self.may_name_more = sheet is not None and len(head) > 1 and (len(self.sources) > 1 or bool(sheet.keys))
        self._all_blocks = chain(head, blocks)

    def read(self, jobs: int | None) -> Generator[Answers, None, None]:
        return in_order(partial(_read, self._reading), self._all_blocks, jobs)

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
        for role in ("id", *self._named, "max_tile" if "max_tile" in present else "moves"):
            if role not in present and (sheet.names or not sheet.faults):  # broken JSON names nothing
                raise no_such_column(block.origin, sheet.names, self._reading, role)


def _read(reading: Reading, block: Block) -> Answers:
    sheet = sheet_of(block)
    is_table = block.layout.is_table
    names = {role: reading.name_of(role) for role in ANSWER_ROLES}
    if not sheet.find(names["id"]):
        names["id"] = "id"
    ids, written, stated = map(sheet.named, names.values())
    used = {index for name in names.values() for index in sheet.find(name)}
    other_names = dict.fromkeys(name for index, name in enumerate(sheet.names) if name and index not in used)
    others = {name: sheet.named(name, exact_first=True) for name in other_names}

    spellings = written.dictionary_encode(null_encoding="encode")
    texts = spellings.dictionary.to_pylist()
    spelling = spellings.indices.to_numpy()
    moves, move_causes = _unzipped(list(map(_moves, texts)))
    tile_texts, tile_text = per_value(stated)
    tiles, tile_causes = _unzipped(list(map(_tile, tile_texts)))[:, tile_text]
    tiles = tiles.astype(np.int64)
    is_blank = np.array([text is not None and not text.strip() for text in texts], bool)[spelling]

    # A tile that can't be read leaves the moves to be graded, if there are any.
    causes = move_causes[spelling]
    has_none = written.is_null().to_numpy(zero_copy_only=False)
    says_nothing = (has_none & (tiles < 0)) | (is_blank & is_table & (tiles == NOT_A_NUMBER))
    causes[says_nothing] = tile_causes[says_nothing]
    causes[has_none & (tiles == NO_TILE)] = "the answer has neither moves nor a max_tile"
    causes[pc.equal(ids, "").fill_null(True).to_numpy(zero_copy_only=False)] = "the answer has no id"
    causes[list(sheet.faults)] = list(sheet.faults.values())
    moves_are_known = ~causes.astype(bool)
    errors = np.where(moves_are_known, tile_causes, causes)
    for row in np.flatnonzero(errors).tolist():
        errors[row] = f"{block.place(row)}: {errors[row]}"

    places = replace(block, batch=None)
    may_be_tile_only = is_blank & is_table & (tiles >= 0)
    return Answers(places, ids, written, moves, spelling, may_be_tile_only, tiles, ~moves_are_known, errors, others)


def _unzipped(pairs: list[tuple[Any, str | None]]) -> Array:
    return np.array(pairs, object).reshape(-1, 2).T


def _moves(text: str | None) -> tuple[str | None, str | None]:
    """The letters, or the cause of there being none."""
    try:
        return (None if text is None else read_moves(text)), None
    except ValueError as error:
        return None, str(error)


def _tile(text: str) -> tuple[int, str | None]:
    if text.strip().casefold() in _NO_VALUE:
        return NO_TILE, None
    tile = whole_number(text)
    if tile is None or not 0 <= tile < 2**63:
        return NOT_A_NUMBER, f"the max_tile {excerpt(text, 20)} is not a whole number"
    return tile, None
