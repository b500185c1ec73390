"""Act as a contest solution: judge format in, one number per board out, as soon as the board has arrived.

example:
  batch2048 judge --depth 10 < data/sample.txt
"""

import io
import shlex
import sys
from argparse import SUPPRESS, Namespace
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING, cast

from batch2048.board.rules import DEFAULT_DEPTH
from batch2048.cli.arguments import Parser
from batch2048.errors import UsageError, UserError, naming
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import about
from batch2048.options import Group, one_of
from batch2048.runner.options import Options

if TYPE_CHECKING:
    from batch2048.inputs.judge import Stretch

_ORIGIN = "standard input"
_FEW = 8  # stretches, each of the boards that came in one read
_MOMENT = 0.2  # seconds


def add_arguments(parser: Parser) -> None:
    parser.add_argument("files", nargs="*", help=SUPPRESS)
    parser.add_declared(Options, "depth", "solvers", "jobs", depth="moves allowed, 0 to 1000 or inf (default: 5)")
    formats = one_of(("judge", "judge-depth"))
    meaning = "judge-depth: SIZE DEPTH above each board"
    parser.add_option("--format judge|judge-depth", meaning, formats, Group.READING, default="judge")
    parser.add_declared(Reading, "encoding")


def run(arguments: Namespace) -> int:
    if arguments.files:
        file = shlex.quote(arguments.files[0])
        raise UsageError(
            f"judge reads standard input, as in `batch2048 judge < {file}`; for a table, use `batch2048 solve {file}`"
        )
    options = Options.of(vars(arguments), moves="any")
    if len(options.solvers) > 1:
        raise UsageError("judge takes one --solver")
    _answer_boards(cast(io.BufferedReader, sys.stdin.buffer), Reading.of(vars(arguments), tiles=True), options)
    return 0


@about(_ORIGIN)
def _answer_boards(stream: io.BufferedReader, reading: Reading, options: Options) -> None:
    """Prints their tiles. A bad board raises UserError, since going on would put later answers on the wrong line."""
    from batch2048.inputs.judge import Stretch, judge_stretches
    from batch2048.inputs.lines import decoded, has_paused, refuse_what_is_no_text
    from batch2048.solvers.built_in.solvers import BUILT_IN

    # This loads the compiled code now, so that a program which times its boards doesn't charge that to the first.
    _tiles_at_once([Stretch([1], ["2"], [""], [1])], reading, options)
    refuse_what_is_no_text(stream)
    is_live = options.solvers[0] in BUILT_IN
    pieces = decoded(stream, reading.encoding, is_live)
    stretches = judge_stretches(pieces, _ORIGIN, reading, partial(has_paused, stream) if is_live else None)
    first: list[Stretch] = []
    for has_come, group in groupby(stretches, bool):  # from pause to pause
        if has_come:
            first = list(islice(group, _FEW + 1))
            if len(first) <= _FEW and (tiles := _tiles_at_once(first, reading, options)):
                _print(tiles)
            else:
                _answer_in_a_run(chain(first, group), reading, options)  # noqa: B031
    if not first:
        raise UserError(f"{_ORIGIN}: it is empty: no boards found")


def _tiles_at_once(stretches: list["Stretch"], reading: Reading, options: Options) -> list[int] | None:
    """None unless the boards are sound and quick. A few such need no run, nor the time to import one."""
    import numpy as np

    from batch2048.board.boards import depth_number
    from batch2048.board.values.board_text import parse_tiles
    from batch2048.board.values.shapes import arrange
    from batch2048.solvers.built_in.solvers import BUILT_IN
    from batch2048.solvers.interface import OK, Stop, Work

    solver = BUILT_IN.get(str(options.solvers[0]))
    depth = depth_number(DEFAULT_DEPTH if options.depth is None else options.depth)
    if not solver or depth > solver.max_depth or reading.format == "judge-depth":
        return None
    tiles = parse_tiles([board for stretch in stretches for board in stretch.boards])  # a faulty one is empty
    sizes = np.hstack([stretch.sizes for stretch in stretches])
    boards = replace(arrange(tiles, None, sizes), depths=np.full(len(sizes), depth))
    if tiles.faults:
        return None
    found = solver.solve(Work(boards, _MOMENT, _MOMENT, any_moves=True), Stop())
    return found["tile"].tolist() if np.sum(found["status"] == OK) == len(boards) else None


def _answer_in_a_run(stretches: Iterator["Stretch"], reading: Reading, options: Options) -> None:
    from batch2048.inputs.dataset import Dataset
    from batch2048.inputs.judge_files import judge_blocks
    from batch2048.inputs.sources import BlocksSource
    from batch2048.runner.run import Run

    dataset = Dataset([BlocksSource(_ORIGIN, judge_blocks(stretches, reading))], reading)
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
