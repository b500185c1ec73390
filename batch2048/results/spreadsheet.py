"""Keeps users' text in a CSV file from being run as a formula, by an apostrophe wherever a cell could start.

That is not only where the text starts. A spreadsheet that splits at semicolons meets our quotes in mid-field, where
they mean nothing. So each semicolon, tab and line break in the text starts a cell too.

Format versions before 3 guarded only a text's start, and nothing else tells a file of users' solvers from theirs. So a
row that has a later apostrophe to take off says so, by one before its `solver_version`.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array

_SIGNS = "=+\\-@\uff1d\uff0b\uff0d\uff20"  # with their full-width forms
_BREAKS = r";\t\r\n"
_STARTS = _SIGNS + r"\t\r\n"
_STARTS_IN_VERSION_1 = r"=+\-@\t\r"
_PLAIN_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"

_LATER_START = f"['\"]*[{_SIGNS}]"  # a spreadsheet may drop quotes before the sign
_BEFORE_LATER_FORMULA = re.compile(rf"(?<=[{_BREAKS}])(?={_LATER_START})(?!{_PLAIN_NUMBER}([{_BREAKS}]|\Z))")
_GUARDED_LATER = f"([{_BREAKS}])'({_LATER_START})"

VERSION_COLUMN = "solver_version"

_FIRST_BYTES = b"'=+-@\t\r\n\xef"  # of a text that may need an apostrophe before it, in UTF-8


def holds_any(texts: pa.Array, characters: bytes) -> bool:
    """Much quicker than a pattern. It may also say yes for a slice whose neighbours hold one."""
    raw = bytes(texts.buffers()[2] or b"")
    return any(character in raw for character in characters)


def escape(texts: pa.Array) -> pa.Array:
    if holds_any(texts, b";\t\r\n"):
        has_later_start = pc.match_substring_regex(texts, f"[{_BREAKS}]{_LATER_START}")
        # In Python, since Arrow's patterns can't look ahead.
        guarded = [_BEFORE_LATER_FORMULA.sub("'", text) for text in texts.filter(has_later_start).to_pylist()]
        texts = pc.replace_with_mask(texts, has_later_start.fill_null(False), pa.array(guarded, texts.type))
    if holds_any(texts, _FIRST_BYTES) and np.isin(_first_bytes(texts), list(_FIRST_BYTES)).any():
        risky = pc.match_substring_regex(texts, f"^'*[{_STARTS}]")
        risky = pc.and_not(risky, pc.match_substring_regex(texts, f"^{_PLAIN_NUMBER}$"))
        texts = pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)
    return texts


def _first_bytes(texts: pa.Array) -> Array:
    """An empty text gets another's."""
    _, bounds, data = texts.buffers()
    starts = np.frombuffer(bounds, np.int32)[texts.offset :][: len(texts)]
    return np.frombuffer(data, np.uint8).take(starts, mode="clip")


def unescape(texts: pa.Array, version: int) -> pa.Array:
    """As that version of the result format escaped them."""
    if not holds_any(texts, b"'"):
        return texts
    starts = _STARTS_IN_VERSION_1 if version == 1 else _STARTS
    texts = pc.replace_substring_regex(texts, f"^'('*[{starts}])", r"\1")
    if version < 3:
        return texts
    return pc.replace_substring_regex(texts, _GUARDED_LATER, r"\1\2")


def marked_versions(versions: pa.Array, escaped: Sequence[pa.Array], names: Sequence[str]) -> pa.Array:
    """`escaped` are the rows' columns of text. A later apostrophe in the header marks every row."""
    if any(map(_BEFORE_LATER_FORMULA.search, names)):
        is_guarded = np.ones(len(versions), np.bool_)
    else:
        is_guarded = np.zeros(len(versions), np.bool_)
        for texts in escaped:
            if holds_any(texts, b"'"):
                is_guarded |= np.asarray(pc.match_substring_regex(texts, _GUARDED_LATER).fill_null(False))
    if not is_guarded.any():
        return versions
    return pc.if_else(is_guarded, pc.binary_join_element_wise("'", versions.fill_null(""), ""), versions)


def unescape_rows(rows: pa.ListArray, names: Sequence[str], version: int) -> pa.ListArray:
    """Each row is a list of cells. One that is marked is of version 3, whatever the file's first rows tell."""
    if not holds_any(rows.values, b"'"):
        return rows
    cells = unescape(rows.values, version)
    if VERSION_COLUMN in names:
        offsets = rows.offsets.to_numpy()
        row_of_cell = np.repeat(np.arange(len(rows)), np.diff(offsets))
        is_version = np.arange(len(cells)) - offsets[row_of_cell] == names.index(VERSION_COLUMN)
        is_mark = is_version & np.asarray(pc.starts_with(cells, "'"))
        cells = pc.if_else(np.isin(row_of_cell, row_of_cell[is_mark]), unescape(rows.values, 3), cells)
        cells = pc.if_else(is_mark, pc.ascii_ltrim(cells, "'"), cells)
    return pa.ListArray.from_arrays(rows.offsets, cells)
