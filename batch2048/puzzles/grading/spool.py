"""Graded rows wait on disk, since any JSON record may bring a new column and a file's header must name them all."""

import pickle
import tempfile
from collections.abc import Iterator

import pyarrow as pa

from batch2048.errors import naming


class Spool:
    def __init__(self) -> None:
        self.schema = pa.schema([])
        self._file, self._count = tempfile.TemporaryFile(), 0  # noqa: SIM115 - it lives until `close`

    def add(self, table: pa.Table) -> None:
        self.schema = pa.unify_schemas([self.schema, table.schema])
        with naming(tempfile.gettempdir()):
            pickle.dump(table, self._file)
            self._file.flush()
        self._count += 1

    def tables(self) -> Iterator[pa.Table]:
        """Each with all the columns."""
        self._file.seek(0)
        for _ in range(self._count):
            yield pa.concat_tables([self.schema.empty_table(), pickle.load(self._file)], promote_options="default")

    def close(self) -> None:
        self._file.close()
