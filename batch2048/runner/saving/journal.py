"""The database of a run's pieces.

SQLite makes each save all-or-nothing, whenever the process dies or the disk fills. Its lock, which
the system lifts when its owner dies, keeps a second run away.
"""

import json
import os
import sqlite3
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from batch2048.errors import UserError, notice
from batch2048.pool.spill import SUFFIX
from batch2048.runner.saving.pieces import DAMAGED, Origin, Piece
from batch2048.solvers.built_in.solvers import BUILT_IN

Settings = dict[str, Any]  # as JSON holds them

FORMAT_VERSION = 3
COMMIT_SECONDS = 0.3
UPDATE = "option --update"  # among the settings

# From each version to the next, starting with none.
_MIGRATIONS = (
    (
        "CREATE TABLE settings (json TEXT)",
        "CREATE TABLE pieces (solver TEXT, run INTEGER, first INTEGER, last INTEGER, arrow BLOB)",
    ),
    (
        "ALTER TABLE pieces ADD shard INTEGER DEFAULT 0",
        "ALTER TABLE pieces ADD checksum INTEGER",
        "DROP INDEX IF EXISTS by_place",
        "CREATE INDEX by_place ON pieces (shard, first)",
        "CREATE TABLE shards (shard INTEGER PRIMARY KEY, digest TEXT)",
    ),
    ("ALTER TABLE pieces ADD version INTEGER",),
)
_START_OVER = "change it back, or start over with --restart"


class Journal:
    def __init__(self, folder: Path, output: Path, passes: Sequence[tuple[str, int]], is_shared: bool = False) -> None:
        """A pass is its solver's name and its repeat. The folder is private, unless it `is_shared` with a cluster."""
        self.folder = folder
        self._output = output
        self._passes = passes
        self._file = folder / "run.sqlite"
        self._committed_at = 0.0
        self._is_update = False
        self._last_earlier_row = 0  # of the pieces that an earlier run saved
        self._widest = 0  # the most records that one of those spans
        self._marks_output = folder.parent == output and self._file.exists()  # see `mark_output`
        folder.mkdir(0o777 if is_shared else 0o700, exist_ok=True)
        with self._reporting():
            self._database = sqlite3.connect(self._file, timeout=0, isolation_level=None)
            try:
                opened = self._file.stat()
                self._database.execute("PRAGMA page_size = 16384")  # each page costs a system call
                self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
                self._database.execute("BEGIN EXCLUSIVE")
                if not os.path.samestat(opened, self._file.stat()):  # its owner finished, and removed it
                    raise UserError(f"another run is writing {output}")
            except BaseException as error:
                self._database.close()
                if isinstance(error, sqlite3.Error):
                    _refuse_disk_without_locks(folder)
                raise

    def begin(self, settings: Settings, resume: bool, restart: bool, takes_older_work: Callable[[], bool]) -> None:
        """`takes_older_work` is asked only about the work of an earlier format version, and may refuse the run."""
        self._is_update = bool(settings[UPDATE])
        with self._reporting():
            version = self._value("PRAGMA user_version")
            has_work = not restart and self.has_work()
            is_same_run = has_work and self._takes_up(json.loads(json.dumps(settings)), resume)
            if is_same_run and (version == FORMAT_VERSION or takes_older_work()):
                self._migrate_from(version)
                self._widest = int(self._value("SELECT max(last - first) + 1 FROM pieces"))
                self._last_earlier_row = self._value("SELECT max(rowid) FROM pieces")
            else:
                if resume and not has_work and not self._is_update:
                    notice(f"nothing is saved in {self.folder}, so the run starts from the beginning")
                self._execute([f"DROP TABLE IF EXISTS {name}" for name in ("settings", "pieces", "shards")])
                self._migrate_from(0)
                self._database.execute("INSERT INTO settings VALUES (?)", [json.dumps(settings)])
            self.commit()
        self._remove_files(all_of_them=False)  # those of a run that was killed

    def _migrate_from(self, version: int) -> None:
        for statements in _MIGRATIONS[version:]:
            self._execute(statements)
        self._database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def has_work(self) -> bool:
        version = self._value("PRAGMA user_version")
        return version > FORMAT_VERSION or (version > 0 and self._value("SELECT EXISTS (SELECT 1 FROM pieces)"))

    def _takes_up(self, settings: Settings, resume: bool) -> bool:
        """An update goes on from any run that fits. It drops the work of another update that doesn't."""
        if not resume and not self._is_update:
            raise UserError(
                f"{self.folder} holds an interrupted run; continue it with --resume, or drop it with --restart"
            )
        if self._value("PRAGMA user_version") > FORMAT_VERSION:
            raise UserError(f"can't resume: {self.folder} was saved by a later batch2048")
        if self._value("PRAGMA integrity_check(1)") != "ok":
            raise sqlite3.DatabaseError("it is damaged")
        saved = json.loads(self._value("SELECT json FROM settings"))
        change = _first_change(saved, settings)
        if change and not (self._is_update and saved.get(UPDATE)):
            raise UserError(f"can't resume: {change}; {_START_OVER}")
        if change:
            notice(f"the work of the stopped update is dropped, since {change}")
        return not change

    def check_shard(self, shard: int, origin: str, digest: str) -> None:
        """Call it before saving any of the shard's pieces."""
        with self._reporting():
            saved_digest = self._value("SELECT max(digest) FROM shards WHERE shard = ?", shard)
            if digest != saved_digest and self._has_earlier_pieces(shard):
                if not self._is_update:
                    raise UserError(f"can't resume: the input changed ({origin}); {_START_OVER}")
                self._write("DELETE FROM pieces WHERE shard = ?", [shard])
            self._write("INSERT OR REPLACE INTO shards VALUES (?, ?)", [shard, digest])

    def _has_earlier_pieces(self, shard: int) -> bool:
        query = "SELECT EXISTS (SELECT 1 FROM pieces WHERE shard = ? AND rowid <= ?)"
        return bool(self._value(query, shard, self._last_earlier_row))

    def pieces(self, shard: int, records: range) -> list[Piece]:
        """What an earlier run finished among those records."""
        if not self._last_earlier_row:
            return []
        query = (
            "SELECT solver, run, first, last, arrow, checksum, version FROM pieces "
            "WHERE shard = ? AND first BETWEEN ? AND ? AND last >= ? AND rowid <= ?"
        )
        bounds = [shard, max(records.start - self._widest, 0), records.stop - 1, records.start, self._last_earlier_row]
        found = []
        with self._reporting():
            for solver, run, first, last, arrow, checksum, version in self._database.execute(query, bounds).fetchall():
                is_readable = (solver, run) in self._passes and isinstance(arrow, bytes)
                if is_readable and checksum in (None, _checksum(solver, run, first, last, arrow, shard)):
                    origin = _origin_of(checksum, version)
                    found.append(Piece(self._passes.index((solver, run)), first, last, arrow, origin))
                else:
                    notice(DAMAGED)
        return found

    def save(self, shard: int, piece: Piece) -> None:
        row = (*self._passes[piece.which], piece.first, piece.last, piece.arrow, shard)
        with self._reporting():
            self._write("INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [*row, _checksum(*row), FORMAT_VERSION])

    def mark_output(self) -> None:
        """Before a folder of results is changed. If the run stops, the journal then stays even without a piece."""
        self._marks_output = True

    def commit(self) -> None:
        with self._reporting():
            self._database.commit()
        self._committed_at = time.monotonic()

    def commit_if_due(self) -> None:
        if self._database.in_transaction and time.monotonic() > self._committed_at + COMMIT_SECONDS:
            self.commit()

    def close(self, keep: bool) -> bool:
        """Returns whether there is a run to resume."""
        with suppress(sqlite3.Error):
            self._database.commit()
        with suppress(sqlite3.Error, UnicodeError):
            keep = keep and (self._marks_output or self.has_work())
        if os.name != "posix":  # elsewhere the files go while we hold the lock, which Windows doesn't allow
            self._database.close()
        self._remove_files(all_of_them=not keep)
        self._database.close()
        return keep

    def _remove_files(self, all_of_them: bool) -> None:
        with suppress(OSError):
            for file in list(self.folder.iterdir()):
                if file.suffix in (".draft", SUFFIX) or (all_of_them and file.name.startswith("run.sqlite")):
                    file.unlink()
            self.folder.rmdir()

    def _execute(self, statements: Sequence[str]) -> None:
        for statement in statements:
            self._database.execute(statement)

    def _write(self, statement: str, values: list[object]) -> None:
        if not self._database.in_transaction:
            self._database.execute("BEGIN")
        self._database.execute(statement, values)

    def _value(self, query: str, *values: object) -> Any:
        return self._database.execute(query, values).fetchone()[0]

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except (sqlite3.Error, ValueError, TypeError, LookupError, OverflowError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise UserError(f"another run is writing {self._output}") from None
            is_the_disk = code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
            advice = "" if is_the_disk else "; delete that folder to start over"
            raise UserError(f"can't use the saved work in {self.folder}: {error}{advice}") from None


def _origin_of(checksum: int | None, version: int | None) -> Origin:
    if checksum is None:
        return Origin.UNSEALED
    return Origin.OLDER if version is None else Origin.SEALED


def _first_change(saved: Settings, settings: Settings) -> str | None:
    """A built-in solver's answers are the same in every release, and an option that a release lacked was not given."""
    if len(saved["solver"]) == len(saved["solver version"]):  # a history is one spec for many solvers
        versions = zip(saved["solver"], saved["solver version"])
        saved["solver version"] = [None if solver in BUILT_IN else version for solver, version in versions]
    for name, now in settings.items():
        before = saved.get(name)
        if name == UPDATE or (before or None) == (now or None):
            continue
        if name in ("input", "partitioning"):
            return f"the {name} changed"
        return f"the {name} changed (it was {_shown(before)}, it is {_shown(now)})"
    return None


def _shown(setting: object) -> str:
    return "not given" if setting is None else json.dumps(setting)


def _refuse_disk_without_locks(folder: Path) -> None:
    """SQLite says the same of such a disk as of another run's lock."""
    if sys.platform == "win32":
        return
    import fcntl

    with tempfile.TemporaryFile(dir=folder) as trial:
        try:
            fcntl.lockf(trial, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            cause = f"can't save work in {folder}: its file system has no locks ({error.strerror})"
            ways_out = "write to a local disk or to standard output, or mount NFS with local_lock=posix"
            raise UserError(f"{cause}; {ways_out}") from None


def _checksum(solver: str, run: int, first: int, last: int, arrow: bytes, shard: int) -> int:
    return zlib.crc32(arrow, zlib.crc32(json.dumps([solver, run, first, last, shard], default=repr).encode()))
