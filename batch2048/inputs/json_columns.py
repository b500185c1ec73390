"""From JSON records to columns. Values stay the text that was typed, so no number is ever rounded."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Raw

from batch2048.board.values.faults import Broken
from batch2048.board.values.notation import plain_name
from batch2048.inputs.block import Block
from batch2048.inputs.json_values import TOO_DEEP
from batch2048.inputs.sheet import Sheet
from batch2048.results.columns import TEXT

INDEX = re.compile(r"-?[0-9]{1,9}")  # in a path

_decode_record = msgspec.json.Decoder(dict[str, Raw] | list[Raw]).decode
_NULL = Raw(b"null")
_decode_strings = msgspec.json.Decoder(list[str | None]).decode

# What Python's json module writes, and JSON does not allow.
_STRING_OR_NON_NUMBER = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(-?Infinity|NaN)')
_ESCAPE_OR_HALF_A_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\)ud[89a-f]|\\.")


def split_json(paths: Sequence[str], block: Block) -> Sheet:
    """A record that is a list is a board."""
    texts = np.asarray(block.batch[0]).tolist()
    records: list[Any] = []
    rest = map(_decode_record, texts)
    while len(records) < len(texts):
        try:
            records += rest  # up to one that fails
        except (msgspec.DecodeError, RecursionError):
            records.append(decode(texts[len(records)]))

    kinds = set(map(type, records))
    faults: dict[int, str] = {}
    if kinds != {dict}:
        for row, record in enumerate(records):
            if type(record) is list:
                records[row] = {"board": Raw(texts[row].strip())}
            elif type(record) is Broken:
                records[row] = {}
                faults[row] = record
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
    sheet.bare = kinds == {list}
    sheet.faults = faults | sheet.faults
    return sheet


def decode(text: str) -> Any:
    """A dict or a list whose values are still text, or else what is `Broken` about it."""
    try:
        try:
            return _decode_record(text)
        except msgspec.DecodeError:
            return _decode_record(mended(text.rstrip("\r\n")))
    except RecursionError:
        return Broken(TOO_DEEP)
    except msgspec.ValidationError:
        return Broken("the record is neither a JSON object nor a list")
    except msgspec.DecodeError as error:
        return Broken(error)


def mended(text: str) -> str:
    """With NaN, and halves of characters, as text."""
    text = _STRING_OR_NON_NUMBER.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], text)
    return _ESCAPE_OR_HALF_A_CHARACTER.sub(r"\1\g<0>", text)


def add_paths(record: dict[str, Any], paths: Sequence[str]) -> None:
    """Makes the value at each path a column of its own."""
    for path in paths:
        if (found := dig(record, path)) is not None:
            record[path] = found


def dig(value: Any, path: str) -> Any:
    """What lies at a path such as `steps.0.board` or `steps.-1.board`, or None."""
    for key in map(plain_name, path.split(".")):
        inside = opened(value)
        if isinstance(inside, Mapping):
            value = next((part for name, part in inside.items() if plain_name(str(name)) == key), None)
        elif isinstance(inside, list | tuple | np.ndarray) and INDEX.fullmatch(key):
            value = inside[int(key)] if -len(inside) <= int(key) < len(inside) else None
        else:
            return None
    return value


def opened(value: Any) -> Any:
    return _decode_record(value) if type(value) is Raw and bytes(value)[0] in b"[{" else value


def _holds_columns(record: dict[str, Any]) -> object:
    return re.match(rb"[{[]", record.get("id", _NULL)) or re.match(rb"{", record.get("board", _NULL))


def _texts(values: list[Any]) -> pa.Array:
    """A string without its quotes, null for null, and any other value as it was typed."""
    typed = b"\0".join(values)  # JSON never holds that byte
    if b'"' not in typed and b"n" not in typed:
        return pc.split_pattern(pa.scalar(typed, TEXT), "\0").values
    with suppress(msgspec.ValidationError):
        return pa.array(_decode_strings(b"[%b]" % typed.replace(b"\0", b",")), TEXT)
    return pa.array([msgspec.json.decode(text) if text[0] in b'"n' else text for text in map(bytes, values)], TEXT)
