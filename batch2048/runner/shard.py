"""One input with a result file of its own. Workers do all the reading and writing, on a disk that they share."""

import socket
from collections.abc import Callable
from pathlib import Path

from batch2048.errors import UserError
from batch2048.inputs.block import Block
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.lines import BLOCK_BYTES
from batch2048.inputs.sources import Source
from batch2048.results.files import whole_file
from batch2048.runner.block import Part, part_of
from batch2048.runner.journal import Journal
from batch2048.runner.plan import Plan
from batch2048.runner.tasks import Job, Task, Turn
from batch2048.solvers.interface import task_stop
from batch2048.spill import Spilled, spill


def parts_of_shard(
    dataset: Dataset, number: int, result: Path, plan: Plan, journal: Journal, count: Callable[[int, int], None]
) -> Job[list[Part]]:
    source, parts = dataset.sources[number], {}

    def solve(block: Spilled[Block], records: range) -> Job[None]:
        parts[records.start] = yield from part_of(block, records, plan, journal, count, number)
        block.path.unlink()

    yield Turn(0)
    source.known_digest, blocks = yield Task(_cut, (plan, source, journal.folder), subject=source.origin)
    journal.check_shard(number, source.origin, source.known_digest)
    dataset.count(sum(len(records) for _, records in blocks), source.size)
    yield [solve(*block) for block in blocks]
    in_order = [parts[first] for first in sorted(parts)]
    yield Task(_write, (plan, [part.rows for part in in_order], result), subject=source.origin)
    for part in in_order:
        part.rows.path.unlink()
    return in_order


def _cut(plan: Plan, source: Source, folder: Path) -> tuple[str, list[tuple[Spilled[Block], range]]]:
    """Its hash, and its blocks with their records' numbers. They are spilled, so that all workers can take some."""
    for path in (source.path, folder):
        if not path or not path.exists():
            cause = f"the worker on {socket.gethostname()} can't see {path}"
            raise UserError(f"{cause}; with -o DIR/, all workers need the inputs and DIR under the same paths")
    digest = source.digest()
    blocks = source.blocks(plan.reader.reading, BLOCK_BYTES)
    return digest, [(spill(block, folder), range(block.first, block.first + len(block))) for block in blocks]


def _write(plan: Plan, parts: list[Spilled[bytes]], result: Path) -> None:
    assert plan.file_format
    if not task_stop.get().is_set():
        with whole_file(result, plan.spill_folder) as stream:
            plan.file_format.join(stream, plan.schema, map(Spilled.load, parts))
