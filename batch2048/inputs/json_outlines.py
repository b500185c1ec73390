"""Spares the JSON decoder the values, which differ from record to record while all else mostly stays the same.

    record    {"id": "a7", "board": [[2, 16], [0, 4]]}
    outline   {"id": "", "board": [[1, 1], [1, 1]]}
    parts     {"id":│ "a7"│, "board":│ [[2, 16], [0, 4]]│}

An outline is JSON just if its record is, leading zeros apart, and has the same keys.
So each different outline is decoded once, and the values are taken from the parts.
"""

from typing import Annotated

import numpy as np
import pyarrow as pa

from batch2048.boards import Array
from batch2048.compiling import entry_point, reads, writes
from batch2048.compiling.vectors import unsigned
from batch2048.inputs.block import texts_between

_QUOTE, _BACKSLASH, _COLON, _COMMA, _CLOSE, _ONE = b'"\\:,}1'
_OUTLINED = np.frombuffer(bytes.maketrans(b"023456789", b"111111111"), np.uint8)
# A list counts twice, so that the depth is 1 only directly inside a record that is an object.
_DEEPER = np.zeros(256, np.int64)
_DEEPER[list(b"{}[]")] = 1, -1, 2, -2


def outlined(records: pa.Array) -> tuple[pa.Array, pa.Array, Array]:
    """Their outlines, all their parts, and the index of each record's first part and of the end.

    The records must be at the start of their buffers, as a block's are.
    """
    _, offsets, buffer = records.buffers()
    text = np.frombuffer(buffer, np.uint8)
    bounds = np.frombuffer(offsets, np.int32, len(records) + 1)
    outlines = np.empty_like(text)
    outline_bounds, firsts = np.zeros((2, len(bounds)), np.int32)
    cuts = np.zeros(len(text) + len(bounds), np.int32)
    _outline(text, bounds, outlines, outline_bounds, cuts, firsts)
    return texts_between(outline_bounds, outlines), texts_between(cuts[: firsts[-1] + 1], text), firsts


@entry_point
def _outline(
    text: Annotated[Array, reads(np.uint8)],
    bounds: Annotated[Array, reads(np.int32)],
    outlines: Annotated[Array, writes(np.uint8)],
    outline_bounds: Annotated[Array, writes(np.int32)],
    cuts: Annotated[Array, writes(np.int32)],
    firsts: Annotated[Array, writes(np.int32)],
) -> None:
    at = length = count = 0
    for row in range(1, len(bounds)):
        end = bounds[row]
        depth = previous = 0
        in_value = False
        while at < end:
            byte = _OUTLINED[text[unsigned(at)]]
            outlines[unsigned(length)] = byte
            length += (byte != _ONE) | (previous != _ONE)
            previous = byte
            depth += _DEEPER[byte]
            at += 1
            if byte == _QUOTE:
                # The plain start of a value is left out. From an escape or a control character on, it needs checking.
                is_kept = not in_value
                is_escaped = False
                while at < end:
                    byte = outlines[unsigned(length)] = text[unsigned(at)]
                    is_kept |= byte < ord(" ") or byte in (_QUOTE, _BACKSLASH)
                    length += is_kept
                    at += 1
                    if byte == _QUOTE and not is_escaped:
                        break
                    is_escaped = byte == _BACKSLASH and not is_escaped
            elif depth <= 1 and (byte in (_COLON, _COMMA) or (byte == _CLOSE and depth == 0)):
                in_value = byte == _COLON
                count += 1
                cuts[count] = at if in_value else at - 1
        count += 1
        cuts[count] = end
        firsts[row] = count
        outline_bounds[row] = length
