"""From JSON records to columns. Values stay the text that was typed, so no number is ever rounded."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Raw

from batch2048.inputs.block import Block
from batch2048.inputs.json_outlines import outlined
from batch2048.inputs.json_values import TOO_DEEP
from batch2048.inputs.sheet import Sheet, per_value, rows_where
from batch2048.results.columns import TEXT
from batch2048.values.faults import Broken
from batch2048.values.notation import plain_name

_decode_record = msgspec.json.Decoder(dict[str, Raw] | list[Raw]).decode
_NULL = Raw(b"null")
_HOLDS_COLUMNS = re.compile(r'"id"\s*:\s*[{[]|"board"\s*:\s*{')  # in an outline, nested keys are left out

# What Python's json module writes, and JSON does not allow.
_STRING_OR_NON_NUMBER = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(-?Infinity|NaN)')
_ESCAPE_OR_HALF_A_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\)ud[89a-f]|\\.")


def split_json(paths: Sequence[str], block: Block) -> Sheet:
    """A record that is a list is a board."""
    [records] = block.batch.columns
    if paths:
        records = pa.array([_with_paths(text, paths) for text in records.to_pylist()], TEXT)
    outlines, parts, firsts = outlined(records)
    different, which = per_value(outlines)
    decoded = list(map(decode, different))
    objects = [{"board": _NULL} if type(value) is list else value if type(value) is dict else {} for value in decoded]

    # The decoder's message about the record itself has the right position.
    broken = rows_where(np.array([type(value) is Broken for value in decoded])[which])
    faults = {row: str(decode(records[row].as_py())) for row in broken}
    if len(block) == 1 and block.first == 0 and not paths and _HOLDS_COLUMNS.search(different[0]):
        faults[0] = 'this object holds columns, not one record; in pandas, use to_json(orient="records")'

    names = list(dict.fromkeys(chain(block.layout.names, *objects)))
    key_counts = np.empty(len(decoded), int)
    key_counts[which] = np.diff(firsts) // 2
    places = list(map(_parts_by_key, different, decoded, key_counts))

    def column(index: int) -> pa.Array:
        place = np.array([by_key.get(names[index], -1) for by_key in places])[which]
        return _unquoted(parts.take(pa.array(firsts[:-1] + place, mask=place < 0)))

    sheet = Sheet(block, names, column)
    sheet.keys = np.array(objects)[which].tolist()
    sheet.bare = set(map(type, decoded)) == {list}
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
    """What lies at a path such as `steps.0.board`, or None."""
    for key in map(plain_name, path.split(".")):
        inside = opened(value)
        items = inside.items() if isinstance(inside, Mapping) else enumerate(inside) if isinstance(inside, list) else ()
        value = next((part for name, part in items if plain_name(str(name)) == key), None)
    return value


def opened(value: Any) -> Any:
    return _decode_record(value) if type(value) is Raw and bytes(value)[0] in b"[{" else value


def _with_paths(text: str, paths: Sequence[str]) -> str:
    """With a key for each path."""
    record = decode(text)
    if type(record) is not dict:
        return text
    add_paths(record, paths)
    return msgspec.json.encode(record).decode()


def _parts_by_key(outline: str, value: Any, key_count: int) -> dict[str, int]:
    """Which of a record's parts holds each value that is not null. Of two equal keys, the last counts."""
    if type(value) is not dict:
        return {"board": 0} if type(value) is list else {}
    pairs = value.items() if len(value) == key_count else json.loads(mended(outline), object_pairs_hook=list)
    return {key: 2 * number + 1 for number, (key, _) in enumerate(pairs) if value[key] != _NULL}


def _unquoted(values: pa.Array) -> pa.Array:
    """A string as what it means, and any other value as it was typed."""
    values = pc.ascii_trim_whitespace(values)
    if b"\\" not in bytes(values.buffers()[2]):
        return pc.ascii_trim(values, '"')
    are_strings = pc.starts_with(values, '"')
    strings = decode(f"[{','.join(values.filter(are_strings).to_pylist())}]")
    return pc.replace_with_mask(values, are_strings, pa.array(map(msgspec.json.decode, strings), TEXT))
