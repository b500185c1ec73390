"""Boards with one hex digit, an exponent, to a cell."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.errors import excerpt
from batch2048.values.reading import Reading
from batch2048.values.shapes import FLAT, Tiles
from batch2048.values.texts import Texts

_CODES = np.zeros(256, np.uint8)
_CODES[list(b"123456789abcdef")] = range(2, 17)


def hex_tiles(given: pa.Array, reading: Reading) -> Tiles:
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(given.fill_null("")))
    is_hex = pc.match_substring_regex(texts, "^(0x)?[0-9a-f]+$").to_numpy(zero_copy_only=False)
    unprefixed = pc.utf8_slice_codeunits(texts, 2)
    if reading.exact_shape:  # a program that prints a number with 0x leaves out its leading zeros
        unprefixed = pc.utf8_lpad(unprefixed, reading.exact_shape[0] * reading.exact_shape[1], "0")
    texts = pc.if_else(pc.starts_with(texts, "0x"), unprefixed, texts)
    digits = Texts.from_arrow(pc.utf8_reverse(texts) if reading.hex == "reverse" else texts)
    faults = {
        row: f"{excerpt(given[row].as_py() or '', 30)} is not a board of hex digits"
        for row in np.flatnonzero(~is_hex).tolist()
    }
    starts, codes = digits.starts.astype(np.int64), _CODES[np.frombuffer(digits.data, np.uint8)]
    return Tiles(codes, starts, digits.ends - starts, np.full(len(given), FLAT), faults)
