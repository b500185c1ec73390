"""Make a reproducible dataset, or a set of puzzles with their answers.

examples:
  batch2048 generate --count 1000 --size 4-8 --seed 1 -o boards.csv
  batch2048 generate --count 100 --size 4 --seed 1 --played --answers -o games.jsonl
  batch2048 generate --count 700 --size 4-5 --length 2-8 --distinct --unique-first-move -o puzzles.jsonl
"""

import math
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from batch2048.cli.arguments import add_jobs, depth, output, shape, tile, whole
from batch2048.errors import UserError, notice
from batch2048.rules import DEFAULT_DEPTH, MAX_DEPTH, MAX_SIZE
from batch2048.values.names import RESULT_FORMATS

FORMATS = (*RESULT_FORMATS, "judge")
_FILL = 0.7
_MIN_TILE = 2
_MAX_TILE = 1024


def span(least: int, most: int) -> Callable[[str], tuple[int, int]]:
    def parse(text: str) -> tuple[int, int]:
        start, dash, end = text.partition("-")
        first, last = map(whole(least, most), (start, end if dash else start))
        if first > last:
            raise ArgumentTypeError(f"{text!r} runs backwards")
        return first, last

    return parse


def exact_shape(text: str) -> tuple[int, int]:
    if not isinstance(sides := shape(text), tuple):
        raise ArgumentTypeError("give the rows and columns, as in 3x4")
    return sides


def chance(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError(f"{text!r} is not between 0 and 1")
    return float(text)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--count", metavar="N", type=whole(1), default=100, help="how many boards (default: 100)")
    add_one = parser.add_mutually_exclusive_group().add_argument
    add_one("--size", metavar="N[-M]", type=span(1, MAX_SIZE), default=(4, 4), help="or a range of sizes (default: 4)")
    add_one("--shape", metavar="RxC", type=exact_shape, help="rectangles of R rows and C columns")
    add("--seed", metavar="S", type=whole(0), default=0, help="the same seed gives the same boards (default: 0)")
    add("--fill", metavar="P", type=chance, default=_FILL, help="the chance that a cell holds a tile (default: 0.7)")
    add("--min-tile", metavar="T", type=tile, default=_MIN_TILE, help="(default: 2)")
    add("--max-tile", metavar="T", type=tile, default=_MAX_TILE, help="(default: 1024)")
    add(
        "--played",
        metavar="MOVES",
        nargs="?",
        type=whole(0),
        const=150,
        help="positions of the real game instead, after up to MOVES random moves (default: 150)",
    )
    add("--depth", metavar="K", type=depth, help="add a depth column")
    add("--answers", action="store_true", help="add the columns depth and expected")
    add(
        "--length",
        metavar="A[-B]",
        type=span(0, MAX_DEPTH),
        help="equally many boards whose shortest solution has each of A to B moves, with their answers;"
        " the depth is B unless that is below 5 or --depth says otherwise",
    )
    add("--distinct", action="store_true", help="no two boards are rotations or mirror images of each other")
    add("--unique-first-move", action="store_true", help="only one first move starts a shortest solution")
    add_jobs(parser)
    add("--quiet", action="store_true", help="no progress bar")
    add("--format", choices=FORMATS, help="(default: by the extension of FILE, else csv)")
    add("-o", "--output", metavar="FILE|DIR/", default="-", help="DIR/ gets NAME.in and NAME.out pairs")


def run(arguments: Namespace) -> int:
    from batch2048.boards import depth_number
    from batch2048.puzzles import sets
    from batch2048.puzzles.choose import Wishes
    from batch2048.puzzles.draw import Recipe
    from batch2048.results.files import check_writable, output_format, whole_file
    from batch2048.results.tests_folder import check_tests_folder, write_tests

    to_folder = arguments.output.endswith(("/", os.sep))
    path = output(arguments.output)
    if path and path.is_dir() and not to_folder:
        raise UserError(f"{path}: can't write there: it is a folder; for NAME.in files, end it with a slash")
    file_format = output_format(path, FORMATS, "judge" if to_folder else arguments.format)
    as_judge = file_format.kind == "judge"
    longest = arguments.length[1] if arguments.length else 0
    moves = max(DEFAULT_DEPTH, longest) if arguments.depth is None else arguments.depth
    _refuse_contradictions(arguments, as_judge, to_folder, moves)
    if arguments.played is not None and (arguments.fill, arguments.min_tile, arguments.max_tile) != (
        _FILL,
        _MIN_TILE,
        _MAX_TILE,
    ):
        notice("--played takes its tiles from the game, so --fill, --min-tile and --max-tile have no effect")
    if to_folder:
        check_tests_folder(Path(arguments.output))
    else:
        check_writable(path)

    with_answers = arguments.answers or to_folder or arguments.length is not None
    recipe = Recipe(
        sizes=(max(arguments.shape),) * 2 if arguments.shape else arguments.size,
        shape=arguments.shape,
        fill=arguments.fill,
        codes=(arguments.min_tile.bit_length(), arguments.max_tile.bit_length()),
        played=arguments.played,
        depth=depth_number(moves) if with_answers or arguments.unique_first_move else 0,
    )
    wishes = Wishes(arguments.length, arguments.distinct, arguments.unique_first_move)
    schema = sets.schema(with_answers or arguments.depth is not None, with_answers, arguments.length is not None)
    batches = sets.make(recipe, wishes, arguments.seed, arguments.count, arguments.jobs, arguments.quiet)
    tables = sets.tables(batches, schema, str(moves))
    with closing(batches):
        if to_folder:
            write_tests(Path(arguments.output), sets.tests(tables))
        else:
            with whole_file(path) as stream:
                file_format.write(stream, schema, tables)
    if as_judge and with_answers and moves != DEFAULT_DEPTH:
        notice(f"judge format has no place for the depth; solve these boards with --depth {moves}")
    return 0


def _refuse_contradictions(arguments: Namespace, as_judge: bool, to_folder: bool, moves: float) -> None:
    shortest, longest = arguments.length or (math.inf, 0)
    if arguments.min_tile > arguments.max_tile:
        raise UserError("--min-tile is larger than --max-tile")
    if to_folder and arguments.format not in (None, "judge"):
        raise UserError("-o DIR/ gets NAME.in files in judge format; drop --format, or name a file")
    if as_judge and arguments.answers and not to_folder:
        raise UserError("judge format has no place for --answers; `batch2048 judge` prints them")
    if as_judge and arguments.shape and len(set(arguments.shape)) > 1:
        raise UserError("judge format has no place for a rectangle; write a file such as -o boards.csv")
    if longest > moves:
        raise UserError(f"no solution at --depth {moves} has {longest} moves; lower --length, or raise --depth")
    # Opposite moves merge the same tiles, so the last move of a solution always has a twin.
    if arguments.unique_first_move and shortest < 2:
        raise UserError("no puzzle of fewer than 2 moves has a unique first move; start --length at 2")
    if arguments.unique_first_move and moves < 2:
        raise UserError("no puzzle of fewer than 2 moves has a unique first move; raise --depth")
