"""--mirror: results below KEY=VALUE folders. DuckDB and Polars believe such a name, whatever the file says."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import pyarrow as pa

from batch2048.board.values.column_text import as_texts
from batch2048.board.values.notation import is_no_value, plain_name
from batch2048.errors import UserError, excerpt
from batch2048.inputs.folders import partitions_of
from batch2048.inputs.sources import Source

_WITHOUT_FOLDERS = "or write -o FILE without --mirror"


def refuse_other_depths(sources: Sequence[Source], depth: float | None) -> None:
    """The usual contradiction, which is known before any work."""
    if depth is None:
        return
    for source in sources:
        for key, text in partitions_of(source.relative.parent).items():
            if plain_name(key) == "depth" and not _is_blank(text) and not _is_same(text, str(depth)):
                cause = f"--depth {depth} contradicts the folder {key}={text} of {source.origin}"
                raise UserError(
                    f"{cause}, which readers of a lake would believe; leave out --depth, {_WITHOUT_FOLDERS}"
                )


def refuse_other_values(rows: pa.Table, folders: Mapping[str, str | None], origin: str) -> None:
    """An empty cell, such as an invalid row's size, contradicts no folder."""
    for key, text in folders.items():
        if _is_blank(text) or key not in rows.column_names:
            continue
        for value in as_texts(rows[key].drop_null().unique()).to_pylist():
            if not _is_same(text, value):
                cause = f"{origin}: a result's `{key}` is {excerpt(value)}"
                raise UserError(
                    f"{cause}, but readers of a lake would believe its folder {key}={text}; "
                    f"rename that folder, {_WITHOUT_FOLDERS}"
                )


def said_by_folders(
    folders: Mapping[str, str | None], schema: pa.Schema, tables: Callable[[], Iterable[pa.Table]]
) -> list[str]:
    """The columns that a Parquet file leaves out, since pandas can't read a lake that has them in both places."""

    def is_said(key: str, text: str | None) -> bool:
        if not _is_blank(text):
            return True  # other values were refused
        values = {value for table in tables() for value in as_texts(table[key].unique()).to_pylist()}
        return values <= {text, None}

    return [key for key, text in folders.items() if key in schema.names and is_said(key, text)]


def _is_blank(text: str | None) -> bool:
    """The folder `depth=NULL` says no depth, so its boards may have any."""
    return is_no_value(text or "")


def _is_same(text: str | None, value: str) -> bool:
    """The folders `depth=5`, `depth=05` and `depth=5.0` say the same, as do `won=True` and `won=true`."""
    try:
        return str(text).lower() == value.lower() or float(str(text)) == float(value)
    except ValueError:
        return False
