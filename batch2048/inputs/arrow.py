"""Sources that have columns already: Parquet, and whatever offers an Arrow stream. Their columns keep their types."""

import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sized
from contextlib import suppress
from functools import reduce
from typing import TYPE_CHECKING, BinaryIO, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.values.notation import plain_name
from batch2048.errors import excerpt
from batch2048.inputs.block import Block, Layout, blocks_of_batches
from batch2048.inputs.json_columns import INDEX
from batch2048.inputs.layout.columns import unused
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.lines import BLOCK_BYTES
from batch2048.inputs.sheet import LISTS

if TYPE_CHECKING:
    import pyarrow.parquet as pq

Table = TypeVar("Table", bound=Sized)

ROWS = Layout("row", bulk=4)  # as a number, a tile takes about four times its text's room

_FIRST_ROWS = 16  # which tell how long rows are
_MOST_ROWS_AT_ONCE = 8000
_LARGE_DICTIONARY = 64_000  # bytes


def read_parquet(stream: BinaryIO, reading: Reading) -> Iterator[Block]:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=BLOCK_BYTES)
        schema = file.schema_arrow
        unread = _unread(schema, reading)
        columns = [name for name in schema.names if name not in unread] if unread else None
        batches = _parquet_batches(file, columns)
        yield from _blocks(batches, schema, file.metadata.num_rows, reading, file.num_row_groups > 1)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise Refusal(f"not a readable Parquet file: {error}") from None


def read_stream(table: object, count: int, reading: Reading, at_once: bool = False) -> Iterator[Block]:
    """`count` is that of its rows, or 0 if there is no telling. If `at_once`, they wait in a temporary file."""
    try:
        batches = pa.RecordBatchReader.from_stream(table)
    except pa.ArrowInvalid:  # a single column
        batches = pa.table({"board": pa.chunked_array(table)}).to_reader()
    return _blocks(_spilled(batches) if at_once else batches, batches.schema, count, reading, True)


def cut_by_bytes(
    tables: Iterable[Table], rows: Callable[[Table, int, int], pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """`rows` copies so many out of a table, from a start. Their size tells how many to take next."""
    count = _FIRST_ROWS
    for table in tables:
        start = 0
        while start < len(table):
            batch = rows(table, start, count)
            start += len(batch)
            count = min(_rows_that_fit(batch.nbytes / len(batch)), 32 * count)
            yield from _halved(batch)


def copy_of(values: pa.Array) -> pa.Array:
    """A slice would take all its array's buffers along, to whichever worker gets it."""
    is_category = isinstance(values, pa.DictionaryArray)
    if is_category and not values.type.ordered and values.dictionary.nbytes > _LARGE_DICTIONARY:
        return values.dictionary_decode().dictionary_encode().cast(values.type)
    return pa.concat_arrays([values])


def portable(kind: pa.DataType, has_several_dictionaries: bool) -> pa.DataType:
    """Without views, which can't be sliced or written to Parquet, and with room for the categories of all batches."""

    def inner(field: pa.Field) -> pa.Field:
        return field.with_type(portable(field.type, has_several_dictionaries))

    if pa.types.is_string_view(kind):
        return pa.large_string()
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    if pa.types.is_dictionary(kind):
        is_narrow = has_several_dictionaries and kind.index_type.bit_width < 32
        values = portable(kind.value_type, has_several_dictionaries)
        return pa.dictionary(pa.int32() if is_narrow else kind.index_type, values, kind.ordered)
    if pa.types.is_struct(kind):
        return pa.struct(map(inner, kind))
    if pa.types.is_list(kind):
        return pa.list_(inner(kind.value_field))
    if pa.types.is_large_list(kind):
        return pa.large_list(inner(kind.value_field))
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(inner(kind.value_field), kind.list_size)
    return kind


def _parquet_batches(file: "pq.ParquetFile", columns: list[str] | None) -> Iterator[pa.RecordBatch]:
    """Group by group, since the categories of several may be too many for their type."""
    wanted = set(columns or ())
    first_bytes = None  # to a row; the metadata counts a value only once, however often it is repeated
    for index in range(file.num_row_groups):
        group = file.metadata.row_group(index)
        if not group.num_rows:
            continue
        if first_bytes is None:
            first = next(file.iter_batches(_FIRST_ROWS, [index], columns, False))
            first_bytes = sum(copy_of(values).nbytes for values in first.columns) / max(len(first), 1)
        chunks = map(group.column, range(group.num_columns))
        read = [chunk for chunk in chunks if columns is None or _is_among(chunk.path_in_schema, wanted)]
        stored_bytes = sum(chunk.total_uncompressed_size for chunk in read) / group.num_rows
        yield from file.iter_batches(_rows_that_fit(max(first_bytes, stored_bytes)), [index], columns, False)


def _is_among(path: str, columns: Collection[str]) -> bool:
    return path in columns or path.partition(".")[0] in columns


def _rows_that_fit(bytes_to_a_row: float) -> int:
    return min(int(BLOCK_BYTES / (bytes_to_a_row + 1)) + 1, _MOST_ROWS_AT_ONCE)


def _halved(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    """Where rows were much longer than those before them."""
    if len(batch) <= _FIRST_ROWS or batch.nbytes <= 8 * BLOCK_BYTES:
        yield batch
        return
    for half in batch[: len(batch) // 2], batch[len(batch) // 2 :]:
        yield from _halved(pa.concat_batches([half]))


def _spilled(batches: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    with tempfile.TemporaryFile() as file:
        with pa.ipc.new_stream(file, batches.schema) as writer:
            for batch in cut_by_bytes(batches, pa.RecordBatch.slice):
                writer.write_batch(batch)
        file.seek(0)
        yield from pa.ipc.open_stream(file)


def _unread(schema: pa.Schema, reading: Reading) -> dict[str, None]:
    """Beside a `board` of single numbers, the other columns tell whether it only counts the boards."""
    may_count = any(field.name == "board" and pa.types.is_primitive(field.type) for field in schema)
    return {} if may_count else dict.fromkeys(unused(schema.names, reading))


def _blocks(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, count: int, reading: Reading, has_several_dictionaries: bool
) -> Iterator[Block]:
    unread = _unread(schema, reading)

    def rows(batch: pa.RecordBatch, start: int, count: int) -> pa.RecordBatch:
        """Columns that nothing uses keep only their names."""
        batch = reduce(_with_path, reading.paths, batch.slice(start, count))
        used = batch.select([index for index, name in enumerate(batch.column_names) if name not in unread])
        columns = [copy_of(values.cast(portable(values.type, has_several_dictionaries))) for values in used.columns]
        for name, values in zip(used.column_names, columns):
            _refuse_bad_text(name, values)
        return pa.record_batch(columns + [pa.nulls(len(batch))] * len(unread), [*used.column_names, *unread])

    index = _range_index(schema, count)
    for block in blocks_of_batches(cut_by_bytes(batches, rows), ROWS):
        if index:
            name, numbers = index
            block.batch = block.batch.append_column(name, pa.array(numbers.start + numbers.step * (block.places - 1)))
        yield block


def _range_index(schema: pa.Schema, count: int) -> tuple[str, range] | None:
    """pandas keeps a named one in the metadata alone, where it stays when rows are taken away."""
    with suppress(TypeError, ValueError, KeyError):
        [index] = schema.pandas_metadata["index_columns"]
        numbers = range(index["start"], index["stop"], index["step"])
        if len(numbers) == count and index["name"] not in (None, *schema.names):
            return str(index["name"]), numbers
    return None


def _refuse_bad_text(name: str, values: pa.Array) -> None:
    try:
        values.validate(full=True)
    except pa.ArrowInvalid as error:
        cause = "text that is not UTF-8" if "UTF8" in str(error) else f"values that don't fit its type ({error})"
        raise Refusal(f"the column {excerpt(name)} holds {cause}; mend it, or store it as binary") from None


def _with_path(columns: pa.RecordBatch, path: str) -> pa.RecordBatch:
    """The values at a path such as `final.cells` or `steps.-1` become a column of their own."""
    if path in columns.column_names:
        return columns
    values = columns.to_struct_array()
    for key in map(plain_name, path.split(".")):
        names = [plain_name(field.name) for field in values.type] if isinstance(values, pa.StructArray) else []
        if key in names:
            values = pc.struct_field(values, [names.index(key)])
        elif isinstance(values, LISTS) and INDEX.fullmatch(key):
            values = _items_at(values.cast(portable(values.type, True)), int(key))
        else:
            return columns
    return columns.append_column(path, values)


def _items_at(lists: pa.Array, index: int) -> pa.Array:
    """Null where a list is too short."""
    lengths = lists.value_lengths().fill_null(0).to_numpy().astype(np.int64)
    places = index + lengths if index < 0 else np.full(len(lengths), index)
    is_outside = (places < 0) | (places >= lengths)
    return lists.flatten().take(pa.array(np.cumsum(lengths) - lengths + places, mask=is_outside))
