"""Answers to judge format as it arrives. A few quick boards need no run, nor the time to import one."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from batch2048.boards import depth_number
from batch2048.errors import UserError
from batch2048.inputs.block import BLOCK_BYTES, Block
from batch2048.inputs.readers.judge import JudgeBlock, read_judge
from batch2048.inputs.text.decoding import decoded, refuse_what_is_no_text
from batch2048.rules import DEFAULT_DEPTH
from batch2048.solvers.built_in import BUILT_IN
from batch2048.solvers.interface import OK, Stop, Work
from batch2048.values.reading import Reading
from batch2048.values.shapes import arrange

_ORIGIN = "standard input"
_FEW_BYTES = 2**19
_MOMENT = 0.2  # seconds


def answers(stream: Any, reading: Reading, depth: float | None, solver: str, jobs: int | None) -> Iterator[str]:
    """Lines of tiles. A bad board raises UserError, since going on would put later answers on the wrong line."""
    # This loads the compiled code now, so that a program which times its boards doesn't charge that to the first.
    _at_once(next(read_judge(iter([b"1\n2\n"]), _ORIGIN, Reading(), BLOCK_BYTES)), reading, 1, solver)
    refuse_what_is_no_text(stream, _ORIGIN)
    pieces, is_empty = decoded(stream, _ORIGIN, reading.encoding, live=solver in BUILT_IN), True
    blocks = read_judge(pieces, _ORIGIN, reading, BLOCK_BYTES)
    for block in filter(len, blocks):
        if lines := _at_once(block, reading, depth, solver):
            yield lines
        else:
            yield from _in_a_run(_up_to_a_pause(block, blocks), reading, depth, solver, jobs)
        is_empty = False
    if is_empty:
        raise UserError(f"{_ORIGIN}: it is empty: no boards found")


def _at_once(block: Block, reading: Reading, depth: float | None, name: str) -> str | None:
    """None unless the boards are few, sound and quick."""
    solver, moves = BUILT_IN.get(name), depth_number(DEFAULT_DEPTH if depth is None else depth)
    if not solver or moves > solver.max_depth or not isinstance(block, JudgeBlock):
        return None
    if block.faults or block.depths or block.boards.ends[-1] > _FEW_BYTES:
        return None
    tiles = block.tiles(reading)
    boards = replace(arrange(tiles, None, block.sizes), depths=np.full(len(block), moves))
    found = solver.solve(Work(boards, _MOMENT, _MOMENT, any_moves=True), Stop()) if not tiles.faults else None
    if found is None or len(found) < len(boards) or (found["status"] != OK).any():
        return None
    return "\n".join(map(str, found["tile"].tolist()))


def _up_to_a_pause(block: Block, more: Iterator[Block]) -> Iterator[Block]:
    yield block
    while not (isinstance(block, JudgeBlock) and block.pauses) and (following := next(more, None)) is not None:
        if len(block := following):
            yield block


def _in_a_run(
    blocks: Iterator[Block], reading: Reading, depth: float | None, solver: str, jobs: int | None
) -> Iterator[str]:
    import pyarrow as pa
    import pyarrow.compute as pc

    from batch2048.inputs.dataset import Dataset
    from batch2048.inputs.sources import BlocksSource
    from batch2048.runner.options import Options
    from batch2048.runner.run import Run

    run = Run(Dataset([BlocksSource(_ORIGIN, blocks)], reading), Options([solver], depth, moves="any", jobs=jobs))
    with closing(run.tables(columns=["max_tile", "error"])) as tables:
        for table in tables:
            failed = pc.index(table["error"].is_valid(), True).as_py()
            if tiles := table["max_tile"][: len(table) if failed < 0 else failed].cast(pa.string()).to_pylist():
                yield "\n".join(tiles)
            if failed >= 0:
                raise UserError(table["error"][failed].as_py())
