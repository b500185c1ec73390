"""Keeps users' text in a CSV file from being run as a formula."""

import pyarrow as pa
import pyarrow.compute as pc

_STARTS_IN_VERSION_1 = r"=+\-@\t\r"
_STARTS = _STARTS_IN_VERSION_1 + "\\n\uff1d\uff0b\uff0d\uff20"  # and the full-width signs
_PLAIN_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"

FIRST_BYTES = b"=+-@\t\r\n\xef"  # of those starts, in UTF-8


def escape(texts: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(texts, f"^'*[{_STARTS}]")
    if not pc.any(risky).as_py():
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, _PLAIN_NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)


def unescape(texts: pa.Array, version: int) -> pa.Array:
    if not pc.any(pc.starts_with(texts, "'")).as_py():
        return texts
    return pc.replace_substring_regex(texts, f"^'('*[{_STARTS_IN_VERSION_1 if version == 1 else _STARTS}])", r"\1")
