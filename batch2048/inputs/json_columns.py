"""From JSON records to columns. Values stay the text that was typed, so no number is ever rounded."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat
from typing import TypeVar, cast

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Raw

from batch2048.board.values.notation import plain_name
from batch2048.inputs.block import Block
from batch2048.inputs.json_values import TOO_DEEP
from batch2048.inputs.sheet import Sheet
from batch2048.results.columns import TEXT

Value = TypeVar("Value")
Opened = dict[str, Raw] | list[Raw]  # its values are still text

INDEX = re.compile(r"-?[0-9]{1,9}")  # in a path

_decode_record = msgspec.json.Decoder(Opened).decode
_NULL = Raw(b"null")
_decode_strings = msgspec.json.Decoder(list[str | None]).decode

# What Python's json module writes, and JSON does not allow.
_STRING_OR_NON_NUMBER = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(-?Infinity|NaN)')
_ESCAPE_OR_HALF_A_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\)ud[89a-f]|\\.")


def split_json(paths: Sequence[str], block: Block) -> Sheet:
    """A record that is a list is a board."""
    texts = np.asarray(block.batch[0]).tolist()
    values: list[Opened] = []
    faults: dict[int, str] = {}
    rest = map(_decode_record, texts)
    while len(values) < len(texts):
        try:
            values += rest  # up to one that fails
        except (msgspec.DecodeError, RecursionError):
            try:
                values.append(decode(texts[len(values)]))
            except ValueError as error:
                faults[len(values)] = str(error)
                values.append({})

    lists = list(map(type, values)).count(list)
    if lists:
        values = [{"board": Raw(text.strip())} if type(value) is list else value for value, text in zip(values, texts)]
    records = cast(list[dict[str, Raw]], values)
    if paths:
        for record in records:
            add_paths(record, paths)
    elif len(records) == 1 and block.first == 0 and _holds_columns(*records):
        faults[0] = 'this object holds columns, not one record; in pandas, use to_json(orient="records")'
    names = block.layout.names
    if not set().union(*records) <= set(names):
        names = list(dict.fromkeys(chain(names, *records)))

    def column(index: int) -> pa.Array:
        return _texts(list(map(dict.get, records, repeat(names[index]), repeat(_NULL))))

    sheet = Sheet(block, names, column)
    sheet.keys = records
    sheet.bare = lists == len(records) - len(faults)
    sheet.faults = faults | sheet.faults
    return sheet


def decode(text: str) -> Opened:
    """Raises ValueError with the cause."""
    try:
        try:
            return _decode_record(text)
        except msgspec.DecodeError:
            return _decode_record(mended(text.rstrip("\r\n")))
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    except msgspec.ValidationError:
        raise ValueError("the record is neither a JSON object nor a list") from None
    except msgspec.DecodeError as error:
        raise ValueError(str(error)) from None


def mended(text: str) -> str:
    """With NaN, and halves of characters, as text."""
    text = _STRING_OR_NON_NUMBER.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], text)
    return _ESCAPE_OR_HALF_A_CHARACTER.sub(r"\1\g<0>", text)


def add_paths(record: dict[str, Value], paths: Sequence[str]) -> None:
    """Makes the value at each path a column of its own."""
    for path in paths:
        if (found := dig(record, path)) is not None:
            record[path] = cast(Value, found)


def dig(value: object, path: str) -> object:
    """What lies at a path such as `steps.0.board` or `steps.-1.board`, or None."""
    for key in map(plain_name, path.split(".") if path else ()):
        inside = opened(value)
        if isinstance(inside, Mapping):
            value = next((part for name, part in inside.items() if plain_name(str(name)) == key), None)
        elif isinstance(inside, list | tuple | np.ndarray) and INDEX.fullmatch(key):
            value = inside[int(key)] if -len(inside) <= int(key) < len(inside) else None
        else:
            return None
    return value


def opened(value: object) -> object:
    return _decode_record(value) if isinstance(value, Raw) and memoryview(value)[0] in b"[{" else value


def _holds_columns(record: dict[str, Raw]) -> bool:
    return bool(re.match(rb"[{[]", record.get("id", _NULL)) or re.match(rb"{", record.get("board", _NULL)))


def _texts(values: list[Raw]) -> pa.Array:
    """A string without its quotes, null for null, and any other value as it was typed."""
    typed = b"\0".join(values)  # JSON never holds that byte
    if b'"' not in typed and b"n" not in typed:
        return pc.split_pattern(pa.scalar(typed, TEXT), "\0").values
    with suppress(msgspec.ValidationError):
        return pa.array(_decode_strings(b"[%b]" % typed.replace(b"\0", b",")), TEXT)
    return pa.array([msgspec.json.decode(text) if text[0] in b'"n' else text for text in map(bytes, values)], TEXT)
