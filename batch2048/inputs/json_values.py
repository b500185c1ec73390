"""Cuts a JSON document of any size into its records."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from batch2048.board.values.faults import TOO_LONG
from batch2048.board.values.names import MAX_LINE, MAX_RECORD
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.lines import Line

TOO_DEEP = "the JSON is nested too deeply"
_PIECES_AT_ONCE = 64
_SPACE_OR_REMARK = re.compile(r"\s+|(#|//|```|~~~)[^\r\n]*")
_skip_value = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).raw_decode


def json_values(pieces: Iterator[str]) -> Iterator[Line]:
    """The elements of a top-level array, or else the top-level values, through a sliding window."""
    window = ""
    at = 0
    line = 1
    marks = "["  # the punctuation that may come next
    takes_value = True
    while True:
        while len(window) - at <= MAX_LINE + MAX_RECORD and (more := "".join(islice(pieces, _PIECES_AT_ONCE))):
            window = window[at:] + more
            at = 0
        if at == len(window):
            break
        if passed := _SPACE_OR_REMARK.match(window, at):
            end = passed.end()
        elif window[at] in marks:
            end = at + 1
            takes_value = window[at] != "]"
            marks = "]" if takes_value else ""
        elif takes_value:
            end = _end_of_value(window, at, line)
            yield line, window[at:end] if end - at <= MAX_LINE else TOO_LONG
            takes_value = marks != "]"  # outside an array, values just follow one another
            marks = "" if takes_value else ",]"
        else:
            cause = "expected a comma" if marks else "text follows the array; for JSON Lines, use --format jsonl"
            raise Refusal(f"not JSON: {cause}", line)
        line += window.count("\n", at, end)
        at = end
    if "]" in marks:
        raise Refusal("the JSON array never closes; is the file truncated?", line)


def _end_of_value(window: str, at: int, line: int) -> int:
    try:
        return _skip_value(window, at)[1]
    except json.JSONDecodeError as error:
        if (len(window) if "Unterminated" in error.msg else error.pos) - at > MAX_LINE:
            raise Refusal(TOO_LONG, line) from None
        raise Refusal(f"not JSON: {error.msg}", line + window.count("\n", at, error.pos)) from None
    except RecursionError:
        raise Refusal(TOO_DEEP, line) from None
