"""Cuts a JSON document of any size into its records."""

import json
import re
from collections.abc import Iterator

from batch2048.errors import UserError
from batch2048.inputs.block import TOO_LONG
from batch2048.inputs.text.lines import OVERLONG, REMARK
from batch2048.values.names import MAX_RECORD

Numbered = tuple[int, str]  # a record's line and text

TOO_DEEP = "the JSON is nested too deeply"
_LINE_END = re.compile(r"[\r\n]")
_NOT_SPACE = re.compile(r"\S")


def json_values(text: Iterator[str], origin: str) -> Iterator[Numbered]:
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
        elif window[at] in "#/`~" and REMARK.match(window, at):
            end = len(window) if (found := _LINE_END.search(window, at)) is None else found.start()
        elif window[at] in expected.strip("v"):
            end, in_array = at + 1, window[at] != "]"
            expected = "v]" if in_array else ""
        elif "v" in expected:
            try:
                end = skip(window, at)[1]
            except json.JSONDecodeError as error:
                cut = len(window) - at > MAX_RECORD and (error.pos - at > MAX_RECORD or "Unterminated" in error.msg)
                line += 0 if cut else window.count("\n", at, error.pos)
                raise UserError(f"{origin}, line {line}: {TOO_LONG if cut else 'not JSON: ' + error.msg}") from None
            except RecursionError:
                raise UserError(f"{origin}, line {line}: {TOO_DEEP}") from None
            yield line, window[at:end] if end - at <= MAX_RECORD else OVERLONG
            expected = ",]" if in_array else "v"
        else:
            advice = "expected a comma" if in_array else "text follows the array; for JSON Lines, use --format jsonl"
            raise UserError(f"{origin}, line {line}: not JSON: {advice}")
        line, at = line + window.count("\n", at, end), end


def _take(text: Iterator[str], length: int) -> str:
    taken = []
    while length > 0 and (piece := next(text, "")):
        taken.append(piece)
        length -= len(piece)
    return "".join(taken)
