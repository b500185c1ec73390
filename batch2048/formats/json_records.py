"""JSON Lines, and a JSON array. Values stay the text that was typed, so no number is ever rounded."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import msgspec

from batch2048.errors import UserError, notice
from batch2048.formats.layout import refuse_if_grid_or_flat
from batch2048.formats.sheet import MAX_RECORD, TOO_LONG, Column, Reading, Sheet, in_batches, is_full
from batch2048.formats.table import with_board_columns
from batch2048.formats.text import OVERLONG, lines
from batch2048.rules import MAX_SIZE

Numbered = tuple[int, str]  # a record's line and text

_decode_record = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw]).decode
_decode_string = msgspec.json.Decoder(str).decode
_FLAT_LIST = re.compile(r"\s*\[[^\[\]{}]*\]\s*")
_NULL = msgspec.Raw(b"null")
_TOO_DEEP = "the JSON is nested too deeply"


def read_jsonl(text: Iterator[str], origin: str, reading: Reading) -> Iterator[Sheet]:
    records = (record for record in enumerate(lines(text), 1) if not record[1].isspace())
    head = list(islice(records, 1))
    if head and _FLAT_LIST.fullmatch(head[0][1]):
        head += islice(records, MAX_SIZE)
        if _is_grid(head) and not reading.board_columns:
            refuse_if_grid_or_flat(
                origin, len(head), "put the rows in one list", 'write each as {"board": ...}'
            )
            head = [_as_one_board(head)]
    return _sheets(chain(head, records), origin, reading)


def read_json(text: Iterator[str], origin: str, reading: Reading) -> Iterator[Sheet]:
    records = _values(text, origin)
    head = list(islice(records, 1))
    if head and head[0][1][0] not in '{"':
        head += islice(records, MAX_SIZE**2)
        if _is_grid(head) or all(record[0] not in '[{"' for _, record in head):
            if _is_grid(head) and len(head) in (4, 9, 16, 25):
                notice(
                    f'{origin}: read as one board; for {len(head)} flat boards, write each as {{"board": ...}}'
                )
            head = [_as_one_board(head)]
    return _sheets(chain(head, records), origin, reading)


def _is_grid(records: list[Numbered]) -> bool:
    rows = [text for _, text in records]
    return len(rows) > 1 and all(
        _FLAT_LIST.fullmatch(row) and row.count(",") == len(rows) - 1 for row in rows
    )


def _as_one_board(rows: list[Numbered]) -> Numbered:
    return rows[0][0], "[" + ",".join(text for _, text in rows) + "]"


def _values(text: Iterator[str], origin: str) -> Iterator[Numbered]:
    """The elements of a top-level array, or else the top-level values, through a sliding window."""
    skip = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).raw_decode
    window, at, line = "", 0, 1
    expected = "[v"  # what may come next: a value (v), or that punctuation
    in_array = False
    while True:
        if len(window) - at <= MAX_RECORD and (more := _take(text, 2 * MAX_RECORD)):
            window, at = window[at:] + more, 0
        if at == len(window):
            if in_array:
                raise UserError(f"{origin}, line {line}: the JSON array never closes; is the file truncated?")
            return
        if window[at].isspace():
            end = len(window) if (found := _NOT_SPACE.search(window, at)) is None else found.start()
        elif window[at] in expected.strip("v"):
            end, in_array = at + 1, window[at] != "]"
            expected = "v]" if in_array else ""
        elif "v" in expected:
            try:
                end = skip(window, at)[1]
            except json.JSONDecodeError as error:
                cut = len(window) - at > MAX_RECORD and (
                    error.pos - at > MAX_RECORD or "Unterminated" in error.msg
                )
                line += 0 if cut else window.count("\n", at, error.pos)
                raise UserError(
                    f"{origin}, line {line}: {TOO_LONG if cut else 'not JSON: ' + error.msg}"
                ) from None
            except RecursionError:
                raise UserError(f"{origin}, line {line}: {_TOO_DEEP}") from None
            yield line, window[at:end] if end - at <= MAX_RECORD else OVERLONG
            expected = ",]" if in_array else "v"
        else:
            advice = (
                "expected a comma"
                if in_array
                else "text follows the array; for JSON Lines, use --format jsonl"
            )
            raise UserError(f"{origin}, line {line}: not JSON: {advice}")
        line, at = line + window.count("\n", at, end), end


_NOT_SPACE = re.compile(r"\S")


def _take(text: Iterator[str], length: int) -> str:
    taken = []
    while length > 0 and (piece := next(text, "")):
        taken.append(piece)
        length -= len(piece)
    return "".join(taken)


def _sheets(records: Iterable[Numbered], origin: str, reading: Reading) -> Iterator[Sheet]:
    for number, batch in enumerate(in_batches(records, lambda record: len(record[1]))):
        yield with_board_columns(_sheet(batch), origin, reading, required=number == 0)


def _sheet(batch: list[Numbered]) -> Sheet:
    objects, faults = [], {}
    for row, (_, text) in enumerate(batch):
        try:
            value = _decode_record(text)
        except (msgspec.DecodeError, RecursionError) as error:
            value, faults[row] = {}, _cause(text, error)
        objects.append(value if isinstance(value, dict) else {"board": msgspec.Raw(text)})
    names = list(dict.fromkeys(chain.from_iterable(objects)))

    def column(index: int) -> Column:
        name = names[index]
        texts = [str(record.get(name, _NULL), "utf-8") for record in objects]
        return [_unquoted(text) if text[0] == '"' else None if text == "null" else text for text in texts]

    full = is_full(len(batch), sum(len(text) for _, text in batch))
    return Sheet([line for line, _ in batch], names, column, faults, more_names_may_come=full)


def _unquoted(text: str) -> str:
    return _decode_string(text) if "\\" in text else text[1:-1]


def _cause(text: str, error: Exception) -> str:
    if text == OVERLONG:
        return TOO_LONG
    if isinstance(error, RecursionError):
        return _TOO_DEEP
    if isinstance(error, msgspec.ValidationError):
        return "the record is neither a JSON object nor a list"
    word = re.search(r"\b(NaN|Infinity)\b", text)
    return f"{word[0]} is not allowed in JSON" if word else str(error)
