"""Cuts a JSON document of any size into its records."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from batch2048.errors import UserError
from batch2048.inputs.lines import Line
from batch2048.values.faults import TOO_LONG
from batch2048.values.names import MAX_LINE

TOO_DEEP = "the JSON is nested too deeply"
_PIECES_AT_ONCE = 64
_SPACE_OR_REMARK = re.compile(r"\s+|(#|//|```|~~~)[^\r\n]*")
_skip_value = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).raw_decode


def json_values(pieces: Iterator[str], origin: str) -> Iterator[Line]:
    """The elements of a top-level array, or else the top-level values, through a sliding window."""
    window = ""
    at = 0
    line = 1
    expected = "[v"  # what may come next: a value (v), or that punctuation
    in_array = False

    def refusal(cause: str) -> UserError:
        return UserError(f"{origin}, line {line}: {cause}")

    while True:
        while len(window) - at <= MAX_LINE + 2**20 and (more := list(islice(pieces, _PIECES_AT_ONCE))):
            window = "".join([window[at:], *more])
            at = 0
        if at == len(window):
            break
        if passed := _SPACE_OR_REMARK.match(window, at):
            end = passed.end()
        elif window[at] in expected.strip("v"):
            end = at + 1
            in_array = window[at] != "]"
            expected = "v]" if in_array else ""
        elif "v" in expected:
            try:
                end = _skip_value(window, at)[1]
            except json.JSONDecodeError as error:
                if len(window) - at > MAX_LINE and (error.pos - at > MAX_LINE or "Unterminated" in error.msg):
                    raise refusal(TOO_LONG) from None
                line += window.count("\n", at, error.pos)
                raise refusal(f"not JSON: {error.msg}") from None
            except RecursionError:
                raise refusal(TOO_DEEP) from None
            yield line, window[at:end] if end - at <= MAX_LINE else TOO_LONG
            expected = ",]" if in_array else "v"
        elif in_array:
            raise refusal("not JSON: expected a comma")
        else:
            raise refusal("not JSON: text follows the array; for JSON Lines, use --format jsonl")
        line += window.count("\n", at, end)
        at = end
    if in_array:
        raise refusal("the JSON array never closes; is the file truncated?")
