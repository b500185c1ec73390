"""A block's columns by name. A sheet stays in the process that made it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.inputs.block import Block
from batch2048.results.spreadsheet import unescape
from batch2048.values.notation import plain_name

LISTS = pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray


class Sheet:
    bare = False  # whether its records are lines of numbers that nothing calls a board
    keys: Sequence[Collection[str]] = ()  # of each record, where records name their own columns

    def __init__(self, block: Block, names: Sequence[str], cells: Callable[[int], pa.Array]) -> None:
        """`cells` takes a position among the names. Most columns are never asked for."""
        layout = block.layout
        self.block = block
        self.faults = dict(block.faults)
        self._cells = cells
        self._width = len(names)
        self._guard = layout.is_table and layout.result_version  # of a result file's text against spreadsheets
        if self._guard:
            names = unescape(pa.array(names), self._guard).to_pylist()
        self.names = [*names, *layout.partitions]
        self._positions = defaultdict(list)
        for index, name in enumerate(self.names):
            self._positions[plain_name(name)].append(index)

    def __len__(self) -> int:
        return len(self.block)

    def find(self, name: str) -> list[int]:
        """The columns of that name, in any letter case and spacing."""
        return self._positions.get(plain_name(name), [])

    def column(self, index: int) -> pa.Array:
        if index >= self._width:
            return pa.repeat(pa.scalar(self.block.layout.partitions[self.names[index]], pa.string()), len(self))
        return unescape(self._cells(index), self._guard) if self._guard else self._cells(index)

    def texts(self, index: int) -> pa.Array:
        return as_texts(self.column(index))

    def named(self, name: str, exact_first: bool = False) -> pa.Array:
        """As text, and null if there is no such column. Of several, a record may fill only one, or all alike."""
        indexes = self.find(name)
        if exact_first:
            settled = len(self.block.layout.names)
            indexes = [index for index in indexes if self.names[index] == name and index < settled] or indexes
        if len(indexes) < 2:
            return self.texts(indexes[0]) if indexes else pa.nulls(len(self), pa.string())
        columns = [pc.if_else(pc.equal(texts, ""), None, texts) for texts in map(self.texts, indexes)]
        merged = pc.coalesce(*columns)
        for texts in columns:
            for row in rows_where(pc.not_equal(texts, merged)):
                self.faults.setdefault(row, f"two columns are named {name}, and they differ")
        return pc.coalesce(merged, *map(self.texts, indexes))  # a blank says more than a null


def sheet_of(block: Block) -> Sheet:
    split = block.layout.split
    return split(block) if split else Sheet(block, block.batch.schema.names, block.batch.column)


def dig(record: object, path: str, opened: Callable[[Any], Any]) -> Any:
    """The value at a path such as `steps.0.board`, or None. `opened` gives a value as a dict or a list."""
    inside: Any = record
    for key in path.split("."):
        if isinstance(inside, list):
            inside = dict(enumerate(inside))
        if not isinstance(inside, Mapping):
            return None
        value = next((value for name, value in inside.items() if plain_name(str(name)) == plain_name(key)), None)
        inside = value is not None and opened(value)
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
        return {name: _python_value(part) for name, part in value.items()}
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
