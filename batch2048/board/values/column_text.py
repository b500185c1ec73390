"""An Arrow column of any type as text."""

import re
from contextlib import suppress
from decimal import Decimal

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_TEXT = pa.string()


def as_texts(values: pa.Array) -> pa.Array:
    """Any column, as people would type it."""
    if values.type == _TEXT:
        return values
    if isinstance(values, pa.DictionaryArray):
        return as_texts(values.dictionary).take(values.indices)
    if isinstance(values, pa.FloatingPointArray):
        return _float_texts(values)
    if pa.types.is_decimal(values.type):  # Arrow would write a zero with an exponent
        encoded = values.cast(_TEXT).dictionary_encode()
        spellings = [format(Decimal(text), "f") for text in encoded.dictionary.to_pylist()]
        return pa.array(spellings, _TEXT).take(encoded.indices)
    if not (pa.types.is_nested(values.type) or isinstance(values, pa.ExtensionArray)):
        with suppress(pa.ArrowException):  # bytes may be no text
            return values.cast(_TEXT)
    return pa.array(map(_spelled, values), _TEXT)


def _float_texts(values: pa.Array) -> pa.Array:
    """As NumPy spells them. Arrow is far quicker, but leaves out the `.0`, and gives a long id an exponent."""
    numbers = np.asarray(values)
    if values.type == pa.float16():
        return pa.array(numbers.astype(str), mask=np.asarray(values.is_null()))
    texts = values.cast(_TEXT)
    if (is_whole := numbers == np.floor(numbers)).any():
        texts = pc.if_else(is_whole, pc.binary_join_element_wise(texts, ".0", ""), texts)
    largest = 1e9 if values.type == pa.float64() else 1e6
    is_usual = ((np.abs(numbers) > 1e-4) & (np.abs(numbers) < largest)) | (numbers == 0)
    is_unusual = ~is_usual & np.asarray(values.is_valid())
    return pc.replace_with_mask(texts, is_unusual, pa.array(numbers[is_unusual].astype(str), _TEXT))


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
