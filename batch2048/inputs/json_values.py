"""Cuts a JSON document of any size into its records."""

import json
import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import cast

import msgspec
import numpy as np

from batch2048.board.values.names import LINE_TOO_LONG, MAX_LINE, MAX_RECORD
from batch2048.inputs.block import Block, Layout, Record, block_of_texts, blocks_of_records
from batch2048.inputs.layout.cells import texts_between
from batch2048.inputs.layout.refusal import Refusal
from batch2048.options import spelled

TOO_DEEP = "the JSON is nested too deeply"
_PIECES_AT_ONCE = 64
_RUN = 128_000  # characters
_SPACE_OR_REMARK = re.compile(r"\s+|(#|//|```|~~~)[^\r\n]*")
_COMMA_AND_OPENING = re.compile(r'([ \r\n\t]*,[ \r\n\t]*)([\[{][\[{\s]{0,200}("\w{0,40}")?)')
_skip_value = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).raw_decode
_decode_elements = msgspec.json.Decoder(list[msgspec.Raw]).decode


def json_values(pieces: Iterator[str], layout: Layout) -> Iterator[Block]:
    """The elements of a top-level array, or else the top-level values."""
    for kind, found in groupby(_values_and_runs(pieces, layout), type):
        if kind is Record:
            yield from blocks_of_records(cast(Iterator[Record], found), layout)
        else:
            yield from cast(Iterator[Block], found)


def _values_and_runs(pieces: Iterator[str], layout: Layout) -> Iterator[Record | Block]:
    """Through a sliding window."""
    window = ""
    at = 0
    line = 1
    marks = "["  # the punctuation that may come next
    takes_value = True
    next_try = 0  # of a run
    while True:
        while len(window) - at <= MAX_LINE + MAX_RECORD and (more := "".join(islice(pieces, _PIECES_AT_ONCE))):
            window = window[at:] + more
            next_try -= at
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
            run = None
            if marks == "]" and at >= next_try:
                run = _run_of_elements(window[at : at + _RUN], end - at, line, layout)
                next_try = at if run else at + _RUN
            if run:
                end = at + run[1]
            yield run[0] if run else Record(line, window[at:end])
            takes_value = marks != "]"  # outside an array, values just follow one another
            marks = "" if takes_value else ",]"
        elif marks:
            raise Refusal("not JSON: expected a comma", line)
        else:
            raise Refusal(f"not JSON: text follows the array; for JSON Lines, use {spelled('format', 'jsonl')}", line)
        line += window.count("\n", at, end)
        at = end
    if "]" in marks:
        raise Refusal("the JSON array never closes; is the file truncated?", line)


def _run_of_elements(text: str, first_end: int, line: int, layout: Layout) -> tuple[Block, int] | None:
    """Many at once, and their length, if a program wrote them evenly. One by one, they would be slow.

    Where the last one ends is a guess, by what follows the first. The decoder tells whether it was right.
    """
    following = _COMMA_AND_OPENING.match(text, first_end)
    if not following:
        return None
    comma = following[1].encode()
    end = text.rfind(text[first_end - 1] + following[0]) + 1
    data = text[:end].encode()
    try:
        elements = _decode_elements(b"[%b]" % data)
    except (msgspec.DecodeError, RecursionError):
        return None
    if comma.join(elements) != data:
        return None
    bounds = np.cumsum([0, *map(len, elements)])
    starts = bounds[:-1] + len(comma) * np.arange(len(elements))
    lines = line + np.searchsorted(np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")), starts)
    return block_of_texts(texts_between(bounds, b"".join(elements)), lines, {}, layout), end


def _end_of_value(window: str, at: int, line: int) -> int:
    try:
        return _skip_value(window, at)[1]
    except json.JSONDecodeError as error:
        if (len(window) if "Unterminated" in error.msg else error.pos) - at > MAX_LINE:
            raise Refusal(LINE_TOO_LONG, line) from None
        raise Refusal(f"not JSON: {error.msg}", line + window.count("\n", at, error.pos)) from None
    except RecursionError:
        raise Refusal(TOO_DEEP, line) from None
