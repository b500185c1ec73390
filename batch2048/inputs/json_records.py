"""JSON Lines, and a JSON array. Values stay the text that was typed, so no number is ever rounded."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice, repeat, tee
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.block import Block, Layout, blocks_of_texts, texts_between
from batch2048.inputs.json_values import TOO_DEEP, json_values
from batch2048.inputs.layout.columns import is_square, named_board
from batch2048.inputs.layout.header import refuse_if_grid_or_flat
from batch2048.inputs.lines import Line, lines_of, lines_or_plain, passages_of
from batch2048.inputs.sheet import Sheet, dig
from batch2048.rules import MAX_SIZE
from batch2048.values.faults import TOO_LONG
from batch2048.values.names import MAX_LINE
from batch2048.values.notation import REMARK
from batch2048.values.reading import Reading

_decode_record = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw]).decode
_decode_strings = msgspec.json.Decoder(list[str | None]).decode
_FLAT_LIST = re.compile(r"\s*\[[^\[\]{}]*\]\s*")
_BY_COLUMN = (("id", b"[{"), ("board", b"{"))
_LIST_OF_RECORDS = re.compile(rb'\[\s*([{"]|\[\s*\[|\[([^][,]*,){8})')  # unlike the rows of one small board
_MOST_DECODED_WHOLE = 200 * 2**20
_NULL = msgspec.Raw(b"null")

# What Python's json module writes, and JSON does not allow.
_STRING_OR_NON_NUMBER = re.compile(rb'"(?:[^"\\]|\\.)*+"|(-?Infinity|NaN)')
_NON_NUMBER = re.compile(rb"NaN|Infinity")
_ESCAPE_OR_HALF_A_CHARACTER = re.compile(rb"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.")


def read_jsonl(pieces: Iterator[str], origin: str, reading: Reading) -> Iterator[Block]:
    passages, ahead = tee(passages_of(pieces))
    head = islice(filter(_is_record, lines_of(ahead, MAX_LINE)), MAX_SIZE + 1)
    height = _height([text for _, text in head], reading)
    if height and not reading.shape:
        refuse_if_grid_or_flat(origin, height, "put the rows in one list", 'write each as {"board": ...}')
    lines = lines_or_plain(passages, lambda text: not height and not re.search(r"\n[^{[]", "\n" + text))
    return json_blocks(_stacked(filter(_is_record, lines), height), reading.paths)


def read_json(pieces: Iterator[str], origin: str, reading: Reading) -> Iterator[Block]:
    start = next(pieces)
    pieces = chain([start], pieces)
    if reading.records or (start.lstrip().startswith("{") and not re.search(r"}\s*{", start)):
        pieces = iter([_records_in(_whole(pieces, origin), origin, reading)])
    values = json_values(pieces, origin)
    head = list(islice(values, MAX_SIZE**2 + 1))
    texts = [text for _, text in head]
    height = _height(texts, reading)
    if height and is_square(height) and not reading.shape:
        notice(f'{origin}: read as one board; for {height} flat boards, write each as {{"board": ...}}')
    if not any(text[0] in '[{"' or text is TOO_LONG for text in texts):  # the tiles of one flat board
        height = len(head)
    return json_blocks(_stacked(chain(head, values), height), reading.paths)


def json_blocks(records: Iterator[Line], paths: Sequence[str], unit: str = "line") -> Iterator[Block]:
    return blocks_of_texts(records, Layout(unit, partial(_split, paths)))


def _whole(pieces: Iterator[str], origin: str) -> bytearray:
    document = bytearray()
    for piece in pieces:
        document += piece.encode()
        if len(document) > _MOST_DECODED_WHOLE:
            raise UserError(
                f"{origin}: a JSON object is decoded whole, and the limit for that is 200 MB; use JSON Lines"
            )
    return document


def _records_in(document: Any, origin: str, reading: Reading) -> str:
    """Their list, on its own lines; or with no path to it, the document, if that may be a record itself."""
    try:
        try:
            top: Any = _decode_record(document)
        except msgspec.DecodeError:
            top = _decode_record(document := _mended(document))
    except (msgspec.DecodeError, RecursionError) as error:
        if reading.records:
            raise UserError(f"{origin}: not one JSON document: {error}") from None
        return document.decode()
    found = reading.records and bytes(dig(top, reading.records, _opened) or b"")
    if found and found.startswith(b"["):
        return "\n" * document.count(b"\n", 0, document.find(found[: 2**16])) + found.decode()
    path = _largest_list(top)
    advice = f"use {reading.records_option} {shlex.quote(path)}"
    if reading.records:
        raise UserError(f"{origin}: there is no list at {excerpt(reading.records)}" + f"; {advice}" * bool(path))
    if path and not named_board(list(top), origin, reading) and not dig(top, reading.board or "board", _opened):
        raise UserError(f"{origin}: its records seem to be the list at {excerpt(path)}; {advice}")
    return document.decode()


def _largest_list(inside: Any) -> str:
    """Its path, if it may hold records."""
    keys = []
    while isinstance(inside, dict) and inside:
        key, value = max(inside.items(), key=lambda item: len(item[1]))
        keys.append(key)
        if _LIST_OF_RECORDS.match(value):
            return ".".join(keys)
        inside = _opened(value)
    return ""


def _is_record(line: Line) -> bool:
    return not (line[1].isspace() or REMARK.match(line[1]))


def _split(paths: Sequence[str], block: Block) -> Sheet:
    texts = block.batch[0].view(pa.binary()).to_numpy(zero_copy_only=False).tolist()
    objects: list[Any] = []
    faults = {}
    decoded = map(_decode_record, texts)
    while len(objects) < len(texts):
        try:
            objects += decoded
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            value, faults[len(objects)] = _second_try(texts[len(objects)].rstrip(b"\r\n"))
            objects.append(value)
    kinds = set(map(type, objects))
    if list in kinds:
        typed = map(msgspec.Raw, map(bytes.strip, texts))
        objects = [value if type(value) is dict else {"board": text} for value, text in zip(objects, typed)]
    is_alone = len(objects) == 1 and block.first == 0 and not paths
    if is_alone and any(bytes(objects[0].get(name, _NULL))[:1] in starts for name, starts in _BY_COLUMN):
        faults[0] = 'this object holds columns, not one record; in pandas, use to_json(orient="records")'
    for path in paths:
        for record in objects:
            if (found := dig(record, path, _opened)) is not None:
                record[path] = found
    names = block.layout.names
    if not set().union(*objects) <= set(names):
        names = list(dict.fromkeys(chain(names, *objects)))

    def column(index: int) -> pa.Array:
        return _texts(list(map(dict.get, objects, repeat(names[index]), repeat(_NULL))))

    sheet = Sheet(block, names, column)
    sheet.keys = objects
    sheet.bare = kinds == {list}
    sheet.faults = {row: cause for row, cause in faults.items() if cause} | sheet.faults
    return sheet


def _height(head: list[str], reading: Reading) -> int | None:
    """How many of these records make a board, if they are its rows."""
    if not head or not _FLAT_LIST.fullmatch(head[0]) or reading.board:
        return None
    width = head[0].count(",") + 1
    if reading.exact_shape:
        return reading.exact_shape[0] if reading.exact_shape[1] == width and reading.exact_shape[0] > 1 else None
    are_alike = all(_FLAT_LIST.fullmatch(row) and row.count(",") + 1 == width for row in head)
    is_rectangle = reading.shape is not None and len(head) <= MAX_SIZE and not (width > 4 and is_square(width))
    return len(head) if are_alike and len(head) > 1 and (len(head) == width or is_rectangle) else None


def _stacked(records: Iterator[Line], height: int | None) -> Iterator[Line]:
    """Each so many as one, if they are a board's parts."""
    if not height:
        return records
    boards = iter(lambda: list(islice(records, height)), [])
    return ((board[0][0], "[" + ",".join(text for _, text in board) + "]") for board in boards)


def _second_try(text: bytes) -> tuple[Any, str | None]:
    """Returns the record and its fault."""
    text = _mended(text)
    try:
        record = _decode_record(text)
        word = _NON_NUMBER.search(bytes(record.get("board", b"")) if isinstance(record, dict) else text)
        return record, f"{word[0].decode()} is not allowed in JSON" if word else None
    except RecursionError:
        return {}, TOO_DEEP
    except msgspec.ValidationError:
        return {}, "the record is neither a JSON object nor a list"
    except (msgspec.DecodeError, UnicodeError) as error:
        return {}, str(error)


def _mended(text: bytes) -> bytes:
    """With NaN, and halves of characters, as text."""
    text = _STRING_OR_NON_NUMBER.sub(lambda found: b'"%b"' % found[1] if found[1] else found[0], text)
    return _ESCAPE_OR_HALF_A_CHARACTER.sub(lambda found: b"\\" + found[1] if found[1] else found[0], text)


def _opened(value: Any) -> Any:
    return _decode_record(value) if bytes(value)[:1] in b"[{" else None


def _texts(values: list[Any]) -> pa.Array:
    """A string without its quotes, null for null, and any other value as it was typed."""
    joined = b"".join(values)
    if b'"' not in joined and b"n" not in joined:
        return texts_between(np.fromiter(chain([0], map(len, values)), np.int32).cumsum(), joined)
    with suppress(msgspec.ValidationError):
        return pa.array(_decode_strings(msgspec.json.encode(values)), pa.string())
    texts = [msgspec.json.decode(text) if text[0] in b'"n' else text for text in map(bytes, values)]
    return pa.array(texts, pa.string())
