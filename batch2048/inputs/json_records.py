"""Cuts JSON Lines, and a JSON document, into records."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice

import numpy as np

from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.notation import REMARK
from batch2048.errors import excerpt
from batch2048.inputs.block import Block, Layout, Record, block_of_lines, blocks_of_records, first_bytes
from batch2048.inputs.json_columns import Opened, decode, split_json
from batch2048.inputs.json_paths import has_a_board, likely_path, lists_at, path_to_objects
from batch2048.inputs.json_values import json_values
from batch2048.inputs.layout.grids import refuse_if_grid_or_flat, rows_to_a_board
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.lines import BLOCK_BYTES, passages_of
from batch2048.options import spelled

_FLAT_LIST = re.compile(r"\s*\[[^\[\]{}]*\]\s*")
_MOST_DECODED_WHOLE = 200 * 2**20


def read_jsonl(pieces: Iterator[str], reading: Reading) -> Iterator[Block]:
    layout = _layout(reading)
    lines = (_without_remarks(block_of_lines(passage, layout)) for passage in passages_of(pieces))
    head, blocks = _with_head(lines, MAX_SIZE + 1)
    if reading.records:
        _refuse_unless_found(reading.records, [(top, line) for line in head if (top := _decoded(line))], reading)
        return blocks_of_records(_records_in_lines(reading.records, _records_of(blocks), reading), layout)
    _refuse_records_inside(head, "", reading)
    height = _height(head, reading, is_one_list=False)
    return blocks_of_records(_stacked(_records_of(blocks), height), layout) if height else blocks


def read_json(start: str, pieces: Iterator[str], reading: Reading) -> Iterator[Block]:
    """`start` is the first of the pieces."""
    layout = _layout(reading)
    if reading.records:
        document = _whole(pieces)
        try:
            top = decode(document.text)
        except ValueError as error:
            raise Refusal(f"not one JSON document: {error}; for JSON Lines, use {spelled('format', 'jsonl')}") from None
        _refuse_unless_found(reading.records, [(top, document)], reading)
        return blocks_of_records(_records_at(reading.records, top, document, reading), layout)
    if start.lstrip().startswith("{") and not re.search(r"}\s*{", start):
        document = _whole(pieces)
        _refuse_a_wrapper(_decoded(document), reading)
        pieces = iter([document.text])

    head, blocks = _with_head(json_values(pieces, layout), MAX_SIZE**2 + 1)
    _refuse_records_inside(head[:MAX_SIZE], "*." if start.lstrip().startswith("[") else "", reading)
    height = _height(head, reading, is_one_list=True)
    return blocks_of_records(_stacked(_records_of(blocks), height), layout) if height else blocks


def _layout(reading: Reading) -> Layout:
    return Layout(split=partial(split_json, reading.paths))


def _without_remarks(lines: Block) -> Block:
    """Or blank lines."""
    if not first_bytes(lines.batch[0]).strip(b"{["):
        return lines
    return lines.where(np.array([not (line.text.isspace() or REMARK.match(line.text)) for line in lines.records()]))


def _with_head(blocks: Iterator[Block], count: int) -> tuple[list[Record], Iterator[Block]]:
    """The first so many records, or fewer if they are long; and all the blocks."""
    seen = []
    head: list[Record] = []
    for block in blocks:
        seen.append(block)
        head += islice(block.records(), count - len(head))
        if len(head) == count or sum(len(record.text) for record in head) > BLOCK_BYTES:
            break
    return head, chain(seen, blocks)


def _records_of(blocks: Iterable[Block]) -> Iterator[Record]:
    for block in blocks:
        yield from block.records()


def _whole(pieces: Iterator[str]) -> Record:
    texts = []
    length = 0
    for piece in pieces:
        texts.append(piece)
        length += len(piece)
        if length > _MOST_DECODED_WHOLE:
            raise Refusal("a JSON object is decoded whole, and the limit for that is 200 MB; use JSON Lines")
    return Record(1, "".join(texts))


def _decoded(record: Record) -> Opened | None:
    with suppress(ValueError):
        return decode(record.text)
    return None


def _records_in_lines(path: str, lines: Iterable[Record], reading: Reading) -> Iterator[Record]:
    for line in lines:
        try:
            top = decode(line.text)
        except ValueError as error:
            yield Record(line.place, "", line.fault or str(error))
        else:
            yield from _records_at(path, top, line, reading)


def _records_at(path: str, top: Opened, document: Record, reading: Reading) -> Iterator[Record]:
    for records in lists_at(path, top, document.text, int(document.place)):
        yield from _stacked(iter(records), _height(records[: MAX_SIZE**2 + 1], reading, is_one_list=True))


def _refuse_unless_found(path: str, documents: Sequence[tuple[Opened, Record]], reading: Reading) -> None:
    lists = (records for top, _ in documents for records in lists_at(path, top, "", 0))
    if documents and not any(not records or not records[0].fault for records in lists):
        other = likely_path(documents[0][0], reading)
        advice = f"; use {reading.spelled_records(other)}" if other else ""
        raise Refusal(f"there is no list at {excerpt(path)}{advice}")


def _refuse_a_wrapper(top: Opened | None, reading: Reading) -> None:
    """A document that is one object may be one record."""
    if isinstance(top, dict) and not has_a_board(top, reading) and (path := likely_path(top, reading)):
        raise _at_a_path(path, reading)


def _refuse_records_inside(head: Sequence[Record], above: str, reading: Reading) -> None:
    """Where the first record holds a list of objects, and none has a board."""
    records = map(_decoded, head)
    path = path_to_objects(next(records, None), reading)
    if path and not any(isinstance(record, dict) and has_a_board(record, reading) for record in records):
        raise _at_a_path(above + path, reading)


def _at_a_path(path: str, reading: Reading) -> Refusal:
    return Refusal(f"its records seem to be the list at {excerpt(path)}; use {reading.spelled_records(path)}")


def _height(head: Sequence[Record], reading: Reading, is_one_list: bool) -> int:
    """How many of these records make a board, if they are its rows or, in one list, its tiles."""
    if not head or head[0].text.startswith("{"):
        return 0
    if is_one_list and not any(record.fault or record.text[0] in '[{"' for record in head):
        return len(head)
    is_endless = len(head) > MAX_SIZE and reading.shape and not reading.exact_shape  # no blank line ends a board here
    if reading.board or is_endless:
        return 0
    widths = [record.text.count(",") + 1 if _FLAT_LIST.fullmatch(record.text) else 0 for record in head]
    side = rows_to_a_board(widths, reading)
    is_plainly_one = side == 4 and (is_one_list or reading.shape)
    if side == widths[0] and not reading.exact_shape and not is_plainly_one:
        root = math.isqrt(side)
        refuse_if_grid_or_flat(side, spelled("shape", f"{side}x{side}"), spelled("shape", f"{root}x{root}"))
    return side


def _stacked(records: Iterator[Record], height: int) -> Iterator[Record]:
    """Each so many as one board. With a height of 0, they stay as they are."""
    while rows := list(islice(records, height)):
        fault = next((row.fault for row in rows if row.fault), "")
        yield Record(rows[0].place, f"[{','.join(row.text for row in rows)}]", fault)
    yield from records
