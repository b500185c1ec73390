"""One input with a result file of its own. Workers do all the reading and writing, on a disk that they share."""

import socket
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import cast

import pyarrow as pa

from batch2048.errors import UserError
from batch2048.inputs.block import Block
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.folders import partitions_of
from batch2048.inputs.lines import BLOCK_BYTES
from batch2048.inputs.result_files import source_blocks
from batch2048.inputs.sources import FileSource, Source
from batch2048.pool.spill import Spilled, spill
from batch2048.pool.tasks import Job, Result, Task, Turn
from batch2048.results.files import whole_file
from batch2048.results.tables import Encoded
from batch2048.runner.block import Part, Store, part_of, tallied
from batch2048.runner.earlier import earlier_answers
from batch2048.runner.mirroring import said_by_folders
from batch2048.runner.plan import Plan
from batch2048.runner.progress import Progress
from batch2048.runner.saving.journal import Journal
from batch2048.runner.saving.updates import Hashes, Updates
from batch2048.solvers.interface import task_stop


@dataclass
class Shards:
    dataset: Dataset
    plan: Plan
    journal: Journal
    updates: Updates
    is_update: bool
    mirrors: bool  # whether each result file lies as its input does
    progress: Progress

    def parts_of(self, number: int, result: Path) -> Job[list[Part]]:
        source = self.dataset.sources[number]
        plan = self.plan.for_input(source.origin)
        if self.mirrors:
            plan = replace(plan, folders=partitions_of(source.relative.parent))
        task = partial(Task, subject=source.origin)
        parts = {}

        def solve(block: Spilled[Block], records: range, store: Store) -> Job[None]:
            parts[records.start] = yield from part_of(block, records, plan, store, self.progress)
            block.path.unlink()

        # 1. An update leaves a current result alone, and takes what answers it can from any other.
        yield Turn(0)
        earlier = None
        if self.is_update and result.exists():
            if hashes := self.updates.hashes(source, result):
                current = yield task(_parts_if_current, (plan, source, result, hashes))
                if current is not None:
                    source.known_digest = hashes.of_input
                    known = sum(part.length for part in current)
                    self.dataset.count(known, source.size)
                    self.progress.count(0, known)
                    return current
            earlier = yield task(earlier_answers, (result, plan))

        # 2. One worker cuts the input into blocks, and all solve them.
        source.known_digest, blocks = yield task(_cut, (plan, source, self.journal.folder))
        self.journal.check_shard(number, source.origin, source.known_digest)
        self.dataset.count(sum(len(records) for _, records in blocks), source.size)
        store = Store(self.journal, number, earlier)
        yield [solve(block, records, store) for block, records in blocks]

        # 3. One worker writes the result.
        in_order = [parts[first] for first in sorted(parts)]
        spilled = [cast(Spilled[Encoded], part.rows) for part in in_order]
        self.journal.mark_output()
        written = yield task(_write, (plan, spilled, result, self.is_update))
        self.updates.add(source, result, Hashes(source.known_digest, written))
        for rows in spilled:
            rows.path.unlink()
        return in_order


def _parts_if_current(plan: Plan, source: Source, result: Path, hashes: Hashes) -> list[Part] | None:
    """Those of the result file, without their rows, unless it or its input has changed."""
    if not result.exists():  # a worker may not see the disk, and `_cut` says so
        return None
    written = FileSource(result)
    if Hashes(source.digest(), written.digest()) != hashes:
        return None
    blocks = _until_stopped(source_blocks(written))
    return [tallied(plan, block.table(), b"", set(plan.reader.wanted())) for block in blocks]


def _cut(plan: Plan, source: Source, folder: Path) -> tuple[str, list[tuple[Spilled[Block], range]]]:
    """Its hash, and its blocks with their records' numbers. They are spilled, so that all workers can take some."""
    for path in (source.path, folder):
        if not path or not path.exists():
            cause = f"the worker on {socket.gethostname()} can't see {path}"
            raise UserError(f"{cause}; with -o DIR/, all workers need the inputs and DIR under the same paths")
    digest = source.digest()
    blocks = _until_stopped(source.blocks(plan.reader.reading, BLOCK_BYTES))
    return digest, [(spill(block, folder), range(block.first, block.first + len(block))) for block in blocks]


def _write(plan: Plan, parts: list[Spilled[Encoded]], result: Path, with_hash: bool) -> str | None:
    assert plan.file_format
    if task_stop.get().is_set():
        return None
    result.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(result, plan.spill_folder) as stream:
        is_parquet = plan.file_format.kind == "parquet"
        if is_parquet and (said := said_by_folders(plan.folders, plan.schema, partial(_tables, parts))):
            schema = plan.schema.empty_table().drop_columns(said).schema
            plan.file_format.write(stream, schema, (table.drop_columns(said) for table in _tables(parts)))
        else:
            plan.file_format.join(stream, plan.schema, map(Spilled.load, parts))
    return FileSource(result).digest() if with_hash else None


def _until_stopped(items: Iterator[Result]) -> Iterator[Result]:
    """Ctrl-C need not wait for the whole of a large shard."""
    return takewhile(lambda _: not task_stop.get().is_set(), items)


def _tables(parts: list[Spilled[Encoded]]) -> Iterator[pa.Table]:
    return (pa.ipc.open_stream(part.load()).read_all() for part in parts)
