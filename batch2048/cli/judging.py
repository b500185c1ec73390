"""Answers to judge format as it arrives. A few quick boards need no run, nor the time to import one."""

import io
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby, islice

import numpy as np

from batch2048.boards import depth_number
from batch2048.errors import UserError
from batch2048.inputs.judge import judge_stretches
from batch2048.inputs.lines import Stretch, decoded, refuse_what_is_no_text
from batch2048.rules import DEFAULT_DEPTH
from batch2048.solvers.built_in import BUILT_IN
from batch2048.solvers.interface import OK, Stop, Work
from batch2048.values.board_text import parse_tiles
from batch2048.values.reading import Reading
from batch2048.values.shapes import arrange

_ORIGIN = "standard input"
_FEW = 8  # stretches, each of the boards that came in one read
_MOMENT = 0.2  # seconds


def answers(
    stream: io.BufferedReader, reading: Reading, depth: float | None, solver: str, jobs: int | None
) -> Iterator[str]:
    """Lines of tiles. A bad board raises UserError, since going on would put later answers on the wrong line."""
    # This loads the compiled code now, so that a program which times its boards doesn't charge that to the first.
    _at_once([([1], ["2"], [""], [1])], Reading(), 1, solver)
    refuse_what_is_no_text(stream, _ORIGIN)
    pieces = decoded(stream, _ORIGIN, reading.encoding, live=solver in BUILT_IN)
    first: list[Stretch] = []
    for has_come, group in groupby(judge_stretches(pieces, _ORIGIN, reading), bool):  # from pause to pause
        if has_come:
            first = list(islice(group, _FEW + 1))
            if len(first) <= _FEW and (lines := _at_once(first, reading, depth, solver)):
                yield lines
            else:
                yield from _in_a_run(chain(first, group), reading, depth, solver, jobs)  # noqa: B031
    if not first:
        raise UserError(f"{_ORIGIN}: it is empty: no boards found")


def _at_once(stretches: list[Stretch], reading: Reading, depth: float | None, name: str) -> str | None:
    """None unless the boards are sound and quick."""
    solver = BUILT_IN.get(name)
    moves = depth_number(DEFAULT_DEPTH if depth is None else depth)
    if not solver or moves > solver.max_depth or reading.format == "judge-depth":
        return None
    _, texts, _, sizes = zip(*stretches)
    tiles = parse_tiles(list(chain(*texts)), reading.log2)  # a fault is no board either
    boards = replace(arrange(tiles, None, np.hstack(sizes)), depths=np.full(len(tiles.counts), moves))
    if tiles.faults:
        return None
    found = solver.solve(Work(boards, _MOMENT, _MOMENT, any_moves=True), Stop())
    if len(found) < len(boards) or (found["status"] != OK).any():
        return None
    return "\n".join(map(str, found["tile"].tolist()))


def _in_a_run(
    stretches: Iterator[Stretch], reading: Reading, depth: float | None, solver: str, jobs: int | None
) -> Iterator[str]:
    import pyarrow as pa
    import pyarrow.compute as pc

    from batch2048.inputs.dataset import Dataset
    from batch2048.inputs.judge_files import judge_blocks
    from batch2048.inputs.sources import BlocksSource
    from batch2048.runner.options import Options
    from batch2048.runner.run import Run

    blocks = judge_blocks(stretches, reading)
    run = Run(Dataset([BlocksSource(_ORIGIN, blocks)], reading), Options([solver], depth, moves="any", jobs=jobs))
    with closing(run.tables(columns=["max_tile", "error"])) as tables:
        for table in tables:
            failed = pc.index(table["error"].is_valid(), True).as_py()
            if tiles := table["max_tile"][: len(table) if failed < 0 else failed].cast(pa.string()).to_pylist():
                yield "\n".join(tiles)
            if failed >= 0:
                raise UserError(table["error"][failed].as_py())
