"""The finished work of a run, kept in FILE.partial until FILE is whole. See docs/long-runs.md.

SQLite makes each save all-or-nothing, whenever the process dies or the disk fills. Its lock, which
the system lifts when its owner dies, keeps a second run away.
"""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from batch2048.boards import Array
from batch2048.errors import UserError, notice
from batch2048.solvers.interface import Outcomes

FORMAT_VERSION = 1
COMMIT_SECONDS = 0.3

_TABLES = (
    "CREATE TABLE settings (json TEXT)",
    "CREATE TABLE pieces (solver TEXT, run INTEGER, first INTEGER, last INTEGER, arrow BLOB)",
    "CREATE INDEX by_place ON pieces (solver, run, first)",
)


class Journal:
    def __init__(self, output: Path) -> None:
        self.folder = output.with_name(output.name + ".partial")
        self._file, self._committed_at = self.folder / "run.sqlite", 0.0
        self._widest = 0  # the largest `last - first` among the pieces of an earlier run
        self.folder.mkdir(exist_ok=True)
        with self._reporting():
            self._database = sqlite3.connect(self._file, timeout=0, isolation_level=None)
            try:
                opened = self._file.stat()
                self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
                self._database.execute("BEGIN EXCLUSIVE")
                if not os.path.samestat(opened, self._file.stat()):  # its owner finished, and removed it
                    raise UserError(f"another run is writing {output}")
            except BaseException:
                self._database.close()
                raise

    def begin(self, settings: dict[str, Any], resume: bool, restart: bool) -> None:
        settings = json.loads(json.dumps(settings))
        with self._reporting():
            if self.has_work() and not restart:
                self._check(settings, resume)
                self._widest = self._value("SELECT max(last - first) + 1 FROM pieces")
                return
            if resume:
                notice(f"nothing is saved in {self.folder}, so the run starts from the beginning")
            for statement in ("DROP TABLE IF EXISTS settings", "DROP TABLE IF EXISTS pieces", *_TABLES):
                self._database.execute(statement)
            self._database.execute("INSERT INTO settings VALUES (?)", [json.dumps(settings)])
            self._database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            self.commit()

    def has_work(self) -> bool:
        version = self._value("PRAGMA user_version")
        return version > FORMAT_VERSION or (version > 0 and self._value("SELECT EXISTS (SELECT 1 FROM pieces)"))

    def _check(self, settings: dict[str, Any], resume: bool) -> None:
        if not resume:
            raise UserError(
                f"{self.folder} holds an interrupted run; continue it with --resume, or drop it with --restart"
            )
        if self._value("PRAGMA user_version") > FORMAT_VERSION:
            raise UserError(f"can't resume: {self.folder} was saved by a later batch2048")
        saved = json.loads(self._value("SELECT json FROM settings"))
        for name, before in saved.items():
            if settings.get(name) != before:
                values = (
                    "" if name == "input" else f" (it was {json.dumps(before)}, it is {json.dumps(settings.get(name))})"
                )
                raise UserError(
                    f"can't resume: the {name} changed{values}; change it back, or start over with --restart"
                )

    def saved(self, solver: str, run: int, first: int, count: int) -> Iterator[tuple[Array, Outcomes]]:
        """What an earlier run finished among those records. Rows count from `first`."""
        if not self._widest:
            return
        with self._reporting():
            query = "SELECT arrow FROM pieces WHERE solver = ? AND run = ? AND first BETWEEN ? AND ? AND last >= ?"
            pieces = self._database.execute(query, [solver, run, first - self._widest, first + count - 1, first])
            for (piece,) in pieces.fetchall():
                table = pa.ipc.open_stream(piece).read_all()
                fields = {name: table[name].to_numpy() for name in table.column_names}
                rows = fields.pop("record") - first
                inside = (rows >= 0) & (rows < count)
                yield rows[inside], Outcomes(fields).take(inside)

    def save(self, solver: str, run: int, records: Array, outcomes: Outcomes) -> None:
        columns = {
            name: pa.array(values, pa.string() if values.dtype == np.object_ else None)
            for name, values in outcomes.fields.items()
        }
        table, piece = pa.table(columns | {"record": records}), pa.BufferOutputStream()
        with pa.ipc.new_stream(piece, table.schema, options=_COMPRESSED) as writer:
            writer.write_table(table)
        with self._reporting():
            if not self._database.in_transaction:
                self._database.execute("BEGIN")
            row = [solver, run, int(records.min()), int(records.max()), piece.getvalue()]
            self._database.execute("INSERT INTO pieces VALUES (?, ?, ?, ?, ?)", row)

    def commit(self) -> None:
        with self._reporting():
            self._database.commit()
        self._committed_at = time.monotonic()

    def commit_if_due(self) -> None:
        if self._database.in_transaction and time.monotonic() > self._committed_at + COMMIT_SECONDS:
            self.commit()

    def close(self, keep: bool) -> bool:
        """Returns whether there is work to resume."""
        with suppress(sqlite3.Error):
            self._database.commit()
        with suppress(sqlite3.Error):
            keep = keep and self.has_work()
        if not keep and os.name == "posix":
            self._remove()  # while we hold the lock, which Windows doesn't allow
        self._database.close()
        if not keep and os.name != "posix":
            self._remove()
        return keep

    def _remove(self) -> None:
        with suppress(OSError):
            self._file.with_name("run.sqlite-journal").unlink(missing_ok=True)
            self._file.unlink()
            self.folder.rmdir()

    def _value(self, query: str) -> Any:
        return self._database.execute(query).fetchone()[0]

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, pa.ArrowException) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise UserError(f"another run is writing {self.folder.with_suffix('')}") from None
            damaged = not isinstance(error, sqlite3.OperationalError)  # that is a full disk, or the like
            advice = "; delete that folder to start over" * damaged
            raise UserError(f"can't use the saved work in {self.folder}: {error}{advice}") from None


_COMPRESSED = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
