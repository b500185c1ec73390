"""Answers to judge format as it arrives. A few quick boards need no run, nor the time to import one."""

import io
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby, islice

import numpy as np

from batch2048.board.boards import depth_number
from batch2048.board.rules import DEFAULT_DEPTH
from batch2048.board.values.board_text import parse_tiles
from batch2048.board.values.shapes import arrange
from batch2048.errors import UserError, naming
from batch2048.inputs.judge import judge_stretches
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import about
from batch2048.inputs.lines import Stretch, decoded, refuse_what_is_no_text
from batch2048.runner.options import Options
from batch2048.solvers.built_in.solvers import BUILT_IN
from batch2048.solvers.interface import OK, Stop, Work

_ORIGIN = "standard input"
_FEW = 8  # stretches, each of the boards that came in one read
_MOMENT = 0.2  # seconds


@about(_ORIGIN)
def answer_boards(stream: io.BufferedReader, reading: Reading, options: Options) -> None:
    """Prints their tiles. A bad board raises UserError, since going on would put later answers on the wrong line."""
    # This loads the compiled code now, so that a program which times its boards doesn't charge that to the first.
    _tiles_at_once([([1], ["2"], [""], [1])], reading, options)
    refuse_what_is_no_text(stream)
    pieces = decoded(stream, reading.encoding, live=options.solvers[0] in BUILT_IN)
    first: list[Stretch] = []
    for has_come, group in groupby(judge_stretches(pieces, _ORIGIN, reading), bool):  # from pause to pause
        if has_come:
            first = list(islice(group, _FEW + 1))
            if len(first) <= _FEW and (tiles := _tiles_at_once(first, reading, options)):
                _print(tiles)
            else:
                _answer_in_a_run(chain(first, group), reading, options)  # noqa: B031
    if not first:
        raise UserError(f"{_ORIGIN}: it is empty: no boards found")


def _tiles_at_once(stretches: list[Stretch], reading: Reading, options: Options) -> list[int] | None:
    """None unless the boards are sound and quick."""
    solver = BUILT_IN.get(options.solvers[0])
    depth = depth_number(DEFAULT_DEPTH if options.depth is None else options.depth)
    _, texts, _, sizes = zip(*stretches)
    if not solver or depth > solver.max_depth or reading.format == "judge-depth":
        return None
    tiles = parse_tiles(list(chain(*texts)))  # a fault is no board either
    boards = replace(arrange(tiles, None, np.hstack(sizes)), depths=np.full(len(tiles.counts), depth))
    if tiles.faults:
        return None
    found = solver.solve(Work(boards, _MOMENT, _MOMENT, any_moves=True), Stop())
    return found["tile"].tolist() if np.sum(found["status"] == OK) == len(boards) else None


def _answer_in_a_run(stretches: Iterator[Stretch], reading: Reading, options: Options) -> None:
    from batch2048.inputs.dataset import Dataset
    from batch2048.inputs.judge_files import judge_blocks
    from batch2048.inputs.sources import BlocksSource
    from batch2048.runner.run import Run

    dataset = Dataset([BlocksSource(_ORIGIN, judge_blocks(stretches, reading))], replace(reading, tiles=True))
    run = Run(dataset, options)
    with closing(run.tables(columns=["max_tile", "error"])) as tables:
        for table in tables:
            errors = table["error"].drop_null()
            sound = table["error"].index(errors[0]).as_py() if errors else None
            _print(table["max_tile"][:sound].to_pylist())
            if errors:
                raise UserError(errors[0].as_py())


def _print(tiles: Iterable[int]) -> None:
    with naming("standard output"):
        print("".join(f"{tile}\n" for tile in tiles), end="", flush=True)
