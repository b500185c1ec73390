"""The columns of all graded rows. Any record of JSON may bring a new one, so they are known only at the end."""

from collections.abc import Mapping

import pyarrow as pa

from batch2048.results.columns import REAL, TEXT, WHOLE

_OF_THE_KEY = {"depth": REAL, "size": WHOLE, "length": WHOLE}


class Header:
    """Columns that are copied from the inputs are text on their way. If `typed`, they get their types back."""

    def __init__(self, typed: bool) -> None:
        self._typed = typed
        self._fields: dict[str, pa.Field] = {}
        self._types: dict[str, pa.DataType] = {}  # of the copied columns, as far as all their cells fit

    def add(self, table: pa.Table, input_types: Mapping[str, pa.DataType]) -> None:
        """`input_types` are those that the copied columns had in their inputs."""
        for field in table.schema:
            self._fields.setdefault(field.name, field)
        if not self._typed:
            return
        for name, kind in input_types.items():
            if table[name].null_count == len(table):
                continue
            if not pa.types.is_primitive(kind):
                kind = _OF_THE_KEY.get(name, TEXT)
            elif name == "depth":
                kind = REAL
            is_alike = self._types.setdefault(name, kind) == kind
            if not is_alike or not _fits(table[name], kind):
                self._types[name] = TEXT

    def schema(self) -> pa.Schema:
        return pa.schema(field.with_type(self._types.get(name, field.type)) for name, field in self._fields.items())

    def filled(self, table: pa.Table) -> pa.Table:
        """With all the columns."""
        present = dict(zip(table.column_names, table.columns))
        blanks = pa.nulls(len(table))
        schema = self.schema()
        return pa.table([present.get(field.name, blanks).cast(field.type) for field in schema], schema=schema)


def _fits(texts: pa.ChunkedArray, kind: pa.DataType) -> bool:
    try:
        texts.cast(kind)
    except pa.ArrowException:
        return False
    return True
