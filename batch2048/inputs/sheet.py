"""A block's records as Arrow columns. A sheet stays in the process that made it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.inputs.block import Block
from batch2048.values.notation import plain_name
from batch2048.values.reading import Reading
from batch2048.values.shapes import Tiles


@dataclass
class Sheet:
    block: Block
    names: Sequence[str]
    column: Callable[[int], pa.Array]  # by position in `names`; most columns are never asked for
    board: Sequence[int] | None = None  # its columns, if the reader has found them
    tiles: Tiles | None = None  # if the reader has parsed the boards too
    sizes: Array | None = None  # what the layout says that the boards' sizes are
    fields: Sequence[Collection[str]] = ()  # where each record names its own
    escaped: bool = False  # whether a result file in this format protects its text from spreadsheets
    bare: bool = False  # whether its records are lines of numbers that nothing calls a board
    faults: dict[int, str] = field(init=False)

    def __post_init__(self) -> None:
        self.faults, self.column = dict(self.block.faults), cache(self.column)

    def __len__(self) -> int:
        return len(self.block)

    def find(self, name: str) -> list[int]:
        """The columns of that name, in any letter case and spacing."""
        wanted = plain_name(name)
        return [index for index, own in enumerate(self.names) if plain_name(own) == wanted]

    def texts(self, index: int) -> pa.Array:
        return as_texts(self.column(index))

    def named(self, name: str, exact_first: bool = False) -> pa.Array:
        """As text, and null if there is no such column. Of several, a record may fill only one, or all alike."""
        indexes = self.find(name)
        if exact_first and name in self.names:
            indexes = [index for index in indexes if self.names[index] == name]
        if len(indexes) < 2:
            return self.texts(indexes[0]) if indexes else pa.nulls(len(self), pa.string())
        columns = [pc.if_else(pc.equal(texts, ""), None, texts) for texts in map(self.texts, indexes)]
        merged = pc.coalesce(*columns)
        for texts in columns:
            for row in rows_where(pc.not_equal(texts, merged)):
                self.faults.setdefault(row, f"two columns are named {name}, and they differ")
        return pc.coalesce(merged, *map(self.texts, indexes))  # a blank says more than a null


@dataclass
class ArrowBlock(Block):
    """For the formats that come as columns."""

    columns: pa.RecordBatch
    sizes: Array | None = None
    fields: Sequence[Collection[str]] = ()

    def sheet(self, reading: Reading) -> Sheet:
        return Sheet(self, self.columns.schema.names, self.columns.column, sizes=self.sizes, fields=self.fields)


def dig(record: Mapping[str, Any], path: str, opened: Callable[[Any], Any]) -> Any:
    """The value at a path such as `steps.0.board`, or None. `opened` gives a value as a dict or a list."""
    inside, value = record, None
    for key in path.split("."):
        if isinstance(inside, Mapping):
            value = next((own for name, own in inside.items() if plain_name(str(name)) == plain_name(key)), None)
        else:
            value = (
                inside[int(key)] if isinstance(inside, list) and key.isdecimal() and int(key) < len(inside) else None
            )
        if value is None:
            break
        inside = opened(value)
    return value


def rows_where(condition: pa.Array) -> list[int]:
    return pc.indices_nonzero(condition).to_pylist()


def per_value(texts: pa.Array) -> tuple[list[str], Array]:
    """The different texts, with a null as the empty one, and which each row has. Most columns have few."""
    encoded = texts.fill_null("").dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def as_texts(values: pa.Array) -> pa.Array:
    """Any column, as people would type it."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return as_texts(values.dictionary).take(values.indices)
    if pa.types.is_floating(kind):  # Arrow would write a long id with an exponent
        return pa.array(values.to_numpy(zero_copy_only=False).astype(str), mask=np.asarray(values.is_null()))
    if not pa.types.is_nested(kind) and not isinstance(kind, pa.BaseExtensionType):
        try:
            return values.cast(pa.string())
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # bytes that are no text
            pass
    return pa.array([_spelled(_python_value(value)) for value in values], pa.string())


def _python_value(value: pa.Scalar) -> Any:
    """As `as_py`, but a short float keeps its short spelling inside a list or a struct too."""
    if not value.is_valid:
        return None
    if isinstance(value, pa.StructScalar):
        return {name: _python_value(own) for name, own in value.items()}
    if isinstance(value, pa.ListScalar) and not isinstance(value, pa.MapScalar):
        return list(map(_python_value, value.values))
    if isinstance(value, pa.FloatScalar):
        return float(str(np.float32(value.as_py())))
    return value.as_py()


def _spelled(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    text = msgspec.json.encode(value, enc_hook=str).decode()
    # JSON spells NaN as null, which would pass for an empty cell.
    if "null" in text and ("nan" in (spelled := repr(value)) or "inf" in spelled):
        return spelled
    return msgspec.json.decode(text) if text[0] == '"' else text
