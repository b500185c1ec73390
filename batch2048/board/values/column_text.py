"""An Arrow column of any type as text."""

import re
from contextlib import suppress
from decimal import Decimal

import msgspec
import numpy as np
import pyarrow as pa

_TEXT = pa.string()


def as_texts(values: pa.Array) -> pa.Array:
    """Any column, as people would type it."""
    if values.type == _TEXT:
        return values
    if isinstance(values, pa.DictionaryArray):
        return as_texts(values.dictionary).take(values.indices)
    if isinstance(values, pa.FloatingPointArray):  # Arrow would write a long id with an exponent
        return pa.array(np.asarray(values).astype(str), mask=np.asarray(values.is_null()))
    if pa.types.is_decimal(values.type):  # and a zero too
        encoded = values.cast(_TEXT).dictionary_encode()
        spellings = [format(Decimal(text), "f") for text in encoded.dictionary.to_pylist()]
        return pa.array(spellings, _TEXT).take(encoded.indices)
    if not (pa.types.is_nested(values.type) or isinstance(values, pa.ExtensionArray)):
        with suppress(pa.ArrowException):  # bytes may be no text
            return values.cast(_TEXT)
    return pa.array(map(_spelled, values), _TEXT)


def _spelled(cell: pa.Scalar) -> str | None:
    value = msgspec.to_builtins(_python_value(cell), enc_hook=str)
    if isinstance(value, str | None):
        return value
    text = msgspec.json.encode(value).decode()
    # JSON spells NaN as null, which would pass for an empty cell.
    return repr(value) if "null" in text and re.search("nan|inf", repr(value)) else text


def _python_value(cell: pa.Scalar) -> object:
    """As `as_py`, but a short float keeps its short spelling inside a list or a struct too."""
    match cell if cell.is_valid else None:
        case pa.StructScalar():
            return {name: _python_value(part) for name, part in cell.items()}
        case pa.ListScalar() if not isinstance(cell, pa.MapScalar):
            return list(map(_python_value, cell.values))
        case pa.FloatScalar():
            return float(str(np.float32(cell.as_py())))
    return cell.as_py()
