"""JSON Lines, and a JSON array. Values stay the text that was typed, so no number is ever rounded."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from typing import Any

import msgspec

from batch2048.errors import notice
from batch2048.formats.json_values import TOO_DEEP, Numbered, json_values
from batch2048.formats.layout import refuse_if_grid_or_flat
from batch2048.formats.sheet import TOO_LONG, Column, Reading, Sheet, in_batches, is_full
from batch2048.formats.table import with_board_columns
from batch2048.formats.text import OVERLONG, lines
from batch2048.rules import MAX_SIZE

_decode_record = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw]).decode
_decode_strings = msgspec.json.Decoder(list[str | None]).decode
_FLAT_LIST = re.compile(r"\s*\[[^\[\]{}]*\]\s*")
_BY_COLUMN = (("id", b"[{"), ("board", b"{"))
_NULL = msgspec.Raw(b"null")


def read_jsonl(text: Iterator[str], origin: str, reading: Reading) -> Iterator[Sheet]:
    records = (record for record in enumerate(lines(text), 1) if not record[1].isspace())
    head = list(islice(records, 1))
    if head and _FLAT_LIST.fullmatch(head[0][1]):
        head += islice(records, MAX_SIZE)
        if _is_grid(head) and not reading.board_columns:
            refuse_if_grid_or_flat(origin, len(head), "put the rows in one list", 'write each as {"board": ...}')
            head = [_as_one_board(head)]
    return _sheets(chain(head, records), origin, reading)


def read_json(text: Iterator[str], origin: str, reading: Reading) -> Iterator[Sheet]:
    records = json_values(text, origin)
    head = list(islice(records, 1))
    if head and head[0][1][0] not in '{"':
        head += islice(records, MAX_SIZE**2)
        if _is_grid(head) or all(record[0] not in '[{"' for _, record in head):
            if _is_grid(head) and len(head) in (4, 9, 16, 25):
                notice(f'{origin}: read as one board; for {len(head)} flat boards, write each as {{"board": ...}}')
            head = [_as_one_board(head)]
    return _sheets(chain(head, records), origin, reading)


def _is_grid(records: list[Numbered]) -> bool:
    rows = [text for _, text in records]
    return len(rows) > 1 and all(_FLAT_LIST.fullmatch(row) and row.count(",") == len(rows) - 1 for row in rows)


def _as_one_board(rows: list[Numbered]) -> Numbered:
    return rows[0][0], "[" + ",".join(text for _, text in rows) + "]"


def _sheets(records: Iterable[Numbered], origin: str, reading: Reading) -> Iterator[Sheet]:
    for number, batch in enumerate(in_batches(records, lambda record: len(record[1]))):
        yield with_board_columns(_sheet(batch), origin, reading, required=number == 0)


def _sheet(batch: list[Numbered]) -> Sheet:
    objects: list[dict[str, msgspec.Raw]] = []
    faults = {}
    for row, (_, text) in enumerate(batch):
        try:
            value = _decode_record(text)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            value, faults[row] = {}, _cause(text, error)
        objects.append(value if isinstance(value, dict) else {"board": msgspec.Raw(text.strip())})
    if len(objects) == 1 and any(bytes(objects[0].get(name, _NULL))[:1] in starts for name, starts in _BY_COLUMN):
        faults[0] = 'this object holds columns, not one record; in pandas, use to_json(orient="records")'
    names = list(dict.fromkeys(chain.from_iterable(objects)))

    def column(index: int) -> Column:
        return _texts(list(map(dict.get, objects, repeat(names[index]), repeat(_NULL))))

    full = is_full(len(batch), sum(len(text) for _, text in batch))
    return Sheet([line for line, _ in batch], names, column, faults, fields=objects, more_names_may_come=full)


def _texts(values: list[Any]) -> Column:
    """A string without its quotes, None for null, and any other value as it was typed."""
    joined = b"\0".join(values)
    if b'"' not in joined and b"null" not in joined:
        return joined.decode().split("\0")
    with suppress(msgspec.ValidationError):
        return _decode_strings(b"[" + joined.replace(b"\0", b",") + b"]")
    return [msgspec.json.decode(text) if text[0] in '"n' else text for text in joined.decode().split("\0")]


def _cause(text: str, error: Exception) -> str:
    if text == OVERLONG:
        return TOO_LONG
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, msgspec.ValidationError):
        return "the record is neither a JSON object nor a list"
    word = re.search(r"\b(NaN|Infinity)\b", text)
    return f"{word[0]} is not allowed in JSON" if word else str(error)
