"""JSON Lines, and a JSON array. Values stay the text that was typed, so no number is ever rounded."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice, repeat, tee
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Raw

from batch2048.errors import excerpt
from batch2048.inputs.block import Block, Layout, blocks_of_texts, lines_or_columns
from batch2048.inputs.json_values import TOO_DEEP, json_values
from batch2048.inputs.layout.columns import named_board
from batch2048.inputs.layout.grids import refuse_if_grid_or_flat, rows_to_a_board
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.lines import Line, lines_of, passages_of, take
from batch2048.inputs.sheet import Faults, Sheet
from batch2048.results.columns import TEXT
from batch2048.rules import MAX_SIZE
from batch2048.values.faults import TOO_LONG
from batch2048.values.notation import REMARK, plain_name
from batch2048.values.reading import Reading

_decode_record = msgspec.json.Decoder(dict[str, Raw] | list[Raw]).decode
_decode_strings = msgspec.json.Decoder(list[str | None]).decode
_FLAT_LIST = re.compile(r"\s*\[[^\[\]{}]*\]\s*")
_LIST_OF_RECORDS = re.compile(rb'\[\s*([{"]|\[\s*\[|\[([^][,]*,){8})')  # unlike the rows of one small board
_MOST_DECODED_WHOLE = 200 * 2**20
_UNDECODED = msgspec.DecodeError, RecursionError
_CAUSES = {RecursionError: TOO_DEEP, msgspec.ValidationError: "the record is neither a JSON object nor a list"}
_NULL = Raw(b"null")

# What Python's json module writes, and JSON does not allow.
_STRING_OR_NON_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*+"|(-?Infinity|NaN)')
_ESCAPE_OR_HALF_A_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\)ud[89a-f]|\\.")


def read_jsonl(pieces: Iterator[str], reading: Reading) -> Iterator[Block]:
    passages, ahead = tee(passages_of(pieces))
    head = islice(filter(_is_record, lines_of(ahead)), MAX_SIZE + 1)
    height = _height([text for _, text in head], reading)
    if height and not reading.shape:
        refuse_if_grid_or_flat(height, "put the rows in one list", 'write each as {"board": ...}')
    lines = lines_or_columns(passages, lambda _, starts: height or starts.strip(b"{["))
    return json_blocks(_stacked(filter(_is_record, lines), height), reading.paths)


def read_json(start: str, pieces: Iterator[str], reading: Reading) -> Iterator[Block]:
    """`start` is the first of the pieces."""
    if reading.records or (start.lstrip().startswith("{") and not re.search(r"}\s*{", start)):
        pieces = iter([_records_in_object(pieces, reading)])
    values = json_values(pieces)
    head = list(islice(values, MAX_SIZE**2 + 1))
    texts = [text for _, text in head]
    are_tiles = not any(text[0] in '[{"' or text is TOO_LONG for text in texts)  # of one flat board
    height = len(head) if are_tiles else _height(texts, reading)
    return json_blocks(_stacked(chain(head, values), height), reading.paths)


def json_blocks(records: Iterator[Line], paths: Sequence[str], unit: str = "line") -> Iterator[Block]:
    return blocks_of_texts(records, Layout(unit, partial(_split, paths)))


def add_paths(record: dict[str, Any], paths: Sequence[str]) -> None:
    """Makes the value at each path a column of its own."""
    for path in paths:
        if (found := _dig(record, path)) is not None:
            record[path] = found


def _dig(value: Any, path: str) -> Any:
    """What lies at a path such as `steps.0.board`, or None."""
    for key in map(plain_name, path.split(".")):
        inside = _opened(value)
        items = inside.items() if isinstance(inside, Mapping) else enumerate(inside) if isinstance(inside, list) else ()
        value = next((part for name, part in items if plain_name(str(name)) == key), None)
    return value


def _opened(value: Any) -> Any:
    return _decode_record(value) if type(value) is Raw and bytes(value)[0] in b"[{" else value


def _records_in_object(pieces: Iterator[str], reading: Reading) -> str:
    """Their list, on its own lines; or with no path to it, the document, if that may be a record itself."""
    document = "".join(piece for _, piece in take(enumerate(pieces), _MOST_DECODED_WHOLE))
    if len(document) > _MOST_DECODED_WHOLE:
        raise Refusal("a JSON object is decoded whole, and the limit for that is 200 MB; use JSON Lines")
    top: Any
    try:
        try:
            top = _decode_record(document)
        except msgspec.DecodeError:
            top = _decode_record(document := _mended(document))
    except _UNDECODED as error:
        if reading.records:
            raise Refusal(f"not one JSON document: {error}") from None
        return document
    path = _largest_list(top)
    advice = f"; use {reading.records_option} {shlex.quote(path)}" if path else ""
    if reading.records:
        found = bytes(_dig(top, reading.records) or b"").decode()
        if not found.startswith("["):
            raise Refusal(f"there is no list at {excerpt(reading.records)}{advice}")
        return "\n" * document.count("\n", 0, document.find(found[:64_000])) + found
    if path and not named_board(list(top), reading) and not _dig(top, reading.board or "board"):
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
        inside = _opened(value)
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


def _split(paths: Sequence[str], block: Block) -> Sheet:
    texts = block.batch[0].to_numpy(zero_copy_only=False).tolist()
    objects, faults = _decoded(texts)
    kinds = set(map(type, objects))
    if list in kinds:
        objects = [
            value if type(value) is dict else {"board": Raw(text.strip())} for value, text in zip(objects, texts)
        ]
    if paths:
        for record in objects:
            add_paths(record, paths)
    elif len(objects) == 1 and block.first == 0 and _holds_columns(*objects):
        faults[0] = 'this object holds columns, not one record; in pandas, use to_json(orient="records")'
    names = block.layout.names
    if not set().union(*objects) <= set(names):
        names = list(dict.fromkeys(chain(names, *objects)))

    def column(index: int) -> pa.Array:
        return _texts(list(map(dict.get, objects, repeat(names[index]), repeat(_NULL))))

    sheet = Sheet(block, names, column)
    sheet.keys = objects
    sheet.bare = kinds == {list}
    sheet.faults = faults | sheet.faults
    return sheet


def _decoded(texts: list[str]) -> tuple[list[Any], Faults]:
    """Each as a dict or a list, whose values are not decoded."""
    objects: list[Any] = []
    faults = {}
    rest = map(_decode_record, texts)
    while len(objects) < len(texts):
        with suppress(*_UNDECODED):
            objects += rest  # up to one that fails
            break
        row = len(objects)
        try:
            objects.append(_decode_record(_mended(texts[row].rstrip("\r\n"))))
        except _UNDECODED as error:
            objects.append({})
            faults[row] = _CAUSES.get(type(error), str(error))
    return objects, faults


def _mended(text: str) -> str:
    """With NaN, and halves of characters, as text."""
    text = _STRING_OR_NON_NUMBER.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], text)
    return _ESCAPE_OR_HALF_A_CHARACTER.sub(r"\1\g<0>", text)


def _holds_columns(record: dict[str, Any]) -> bool:
    return bool(re.match(rb"[{[]", record.get("id", _NULL)) or re.match(rb"{", record.get("board", _NULL)))


def _texts(values: list[Any]) -> pa.Array:
    """A string without its quotes, null for null, and any other value as it was typed."""
    typed = b"\0".join(values)  # JSON never holds that byte
    if b'"' not in typed and b"n" not in typed:
        return pc.split_pattern(pa.scalar(typed, TEXT), "\0").values
    with suppress(msgspec.ValidationError):
        return pa.array(_decode_strings(b"[%b]" % typed.replace(b"\0", b",")), TEXT)
    return pa.array([msgspec.json.decode(text) if text[0] in b'"n' else text for text in map(bytes, values)], TEXT)
