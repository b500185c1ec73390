"""Cuts JSON Lines, and a JSON array, into records."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, tee
from typing import Any

from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.faults import TOO_LONG, Broken
from batch2048.board.values.notation import REMARK
from batch2048.errors import excerpt
from batch2048.inputs.block import Block, Layout, blocks_of_texts, lines_or_columns
from batch2048.inputs.json_columns import decode, dig, mended, opened, split_json
from batch2048.inputs.json_values import json_values
from batch2048.inputs.layout.columns import named_board
from batch2048.inputs.layout.grids import refuse_if_grid_or_flat, rows_to_a_board
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.lines import Line, lines_of, passages_of, take

_FLAT_LIST = re.compile(r"\s*\[[^\[\]{}]*\]\s*")
_LIST_OF_RECORDS = re.compile(rb'\[\s*([{"]|\[\s*\[|\[([^][,]*,){8})')  # unlike the rows of one small board
_MOST_DECODED_WHOLE = 200 * 2**20


def read_jsonl(pieces: Iterator[str], reading: Reading) -> Iterator[Block]:
    passages, ahead = tee(passages_of(pieces))
    head = islice(filter(_is_record, lines_of(ahead)), MAX_SIZE + 1)
    height = _height([text for _, text in head], reading)
    if height and not reading.shape:
        refuse_if_grid_or_flat(height, "put the rows in one list", 'write each as {"board": ...}')
    lines = lines_or_columns(passages, lambda _, starts: height or starts.strip(b"{["))
    return _blocks(filter(_is_record, lines), height, reading)


def read_json(start: str, pieces: Iterator[str], reading: Reading) -> Iterator[Block]:
    """`start` is the first of the pieces."""
    if reading.records or (start.lstrip().startswith("{") and not re.search(r"}\s*{", start)):
        pieces = iter([_records_in_object(pieces, reading)])
    values = json_values(pieces)
    head = list(islice(values, MAX_SIZE**2 + 1))
    texts = [text for _, text in head]
    are_tiles = not any(text[0] in '[{"' or text is TOO_LONG for text in texts)  # of one flat board
    height = len(head) if are_tiles else _height(texts, reading)
    return _blocks(chain(head, values), height, reading)


def _blocks(records: Iterator[Line], height: int, reading: Reading) -> Iterator[Block]:
    return blocks_of_texts(_stacked(records, height), Layout(split=partial(split_json, reading.paths)))


def _records_in_object(pieces: Iterator[str], reading: Reading) -> str:
    """Their list, on its own lines; or with no path to it, the document, if that may be a record itself."""
    document = "".join(piece for _, piece in take(enumerate(pieces), _MOST_DECODED_WHOLE))
    if len(document) > _MOST_DECODED_WHOLE:
        raise Refusal("a JSON object is decoded whole, and the limit for that is 200 MB; use JSON Lines")
    top = decode(document)
    if type(top) is Broken:
        if reading.records:
            raise Refusal(f"not one JSON document: {top}")
        return document
    path = _largest_list(top)
    advice = f"; use {reading.spelled_records(path)}" if path else ""
    if reading.records:
        found = bytes(dig(top, reading.records) or b"").decode()
        if not found.startswith("["):
            raise Refusal(f"there is no list at {excerpt(reading.records)}{advice}")
        if found[:64_000] not in document:
            document = mended(document)  # as it was decoded
        return "\n" * document.count("\n", 0, document.find(found[:64_000])) + found
    if path and not named_board(list(top), reading) and not dig(top, reading.board or "board"):
        raise Refusal(f"its records seem to be the list at {excerpt(path)}{advice}")
    return document


def _largest_list(inside: Any) -> str:
    """Its path, if it may hold records."""
    keys = []
    while isinstance(inside, dict) and inside:
        key, value = max(inside.items(), key=lambda item: len(item[1]))
        keys.append(key)
        if _LIST_OF_RECORDS.match(value):
            return ".".join(keys)
        inside = opened(value)
    return ""


def _is_record(line: Line) -> bool:
    text = line[1]
    return not isinstance(text, str) or not (text.isspace() or REMARK.match(text))


def _height(head: list[str], reading: Reading) -> int:
    """How many of these records make a board, if they are its rows."""
    widths = [text.count(",") + 1 if _FLAT_LIST.fullmatch(text) else 0 for text in head]
    is_endless = len(head) > MAX_SIZE and reading.shape and not reading.exact_shape  # no blank line ends a board here
    return 0 if reading.board or is_endless else rows_to_a_board(widths, reading)


def _stacked(records: Iterator[Line], height: int) -> Iterator[Line]:
    """Each so many as one board. With a height of 0, they stay as they are."""
    while board := list(islice(records, height)):
        numbers, texts = zip(*board)
        yield numbers[0], f"[{','.join(texts)}]"
    yield from records
