"""Make a reproducible dataset, or a set of puzzles with their answers.

examples:
  batch2048 generate --count 1000 --size 4-8 --seed 1 -o boards.csv
  batch2048 generate --count 100 --size 4 --seed 1 --played --answers -o games.jsonl
  batch2048 generate --count 700 --size 4-5 --length 2-8 --distinct --unique-first-move -o puzzles.jsonl
  batch2048 generate --length 2-6 --exclude puzzles.jsonl --prompt --id-prefix test -o test.jsonl
  batch2048 generate --tricky -o tests/
"""

import math
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from batch2048.cli.arguments import add_jobs, depth, output, shape, tile, whole
from batch2048.errors import UserError, notice
from batch2048.rules import DEFAULT_DEPTH, MAX_DEPTH, MAX_SIZE
from batch2048.values.names import RESULT_FORMATS

if TYPE_CHECKING:
    import pyarrow as pa

FORMATS = (*RESULT_FORMATS, "judge")
# The options that say which boards to make: those with a default, and the others.
_DEFAULTS = {"count": 100, "size": (4, 4), "seed": 0, "fill": 0.7, "min_tile": 2, "max_tile": 1024}
_CHOOSING = ("shape", "played", "length", "distinct", "unique_first_move", "exclude")
_DEEPEST_TRICKY = 10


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
    add("--count", metavar="N", type=whole(1), help="how many boards (default: 100)")
    add_one = parser.add_mutually_exclusive_group().add_argument
    add_one("--size", metavar="N[-M]", type=span(1, MAX_SIZE), help="or a range of sizes (default: 4)")
    add_one("--shape", metavar="RxC", type=exact_shape, help="rectangles of R rows and C columns")
    add("--seed", metavar="S", type=whole(0), help="the same seed gives the same boards (default: 0)")
    add("--fill", metavar="P", type=chance, help="the chance that a cell holds a tile (default: 0.7)")
    add("--min-tile", metavar="T", type=tile, help="(default: 2)")
    add("--max-tile", metavar="T", type=tile, help="(default: 1024)")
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
    add("--exclude", metavar="FILE", action="append", help="no board of that dataset, nor an image of one; repeatable")
    add("--prompt", action="store_true", help="add the column prompt, which asks a model for the solution")
    add("--id-prefix", metavar="TEXT", default="b", help="what stands before the number in an id (default: b)")
    add("--tricky", action="store_true", help="the standard test set for the depth, which fails the known mistakes")
    add_jobs(parser)
    add("--quiet", action="store_true", help="no progress bar")
    add("--format", choices=FORMATS, help="(default: by the extension of FILE, else csv)")
    add("-o", "--output", metavar="FILE|DIR/", default="-", help="DIR/ gets NAME.in and NAME.out pairs")


def run(arguments: Namespace) -> int:
    from batch2048.puzzles import sets
    from batch2048.results.files import check_writable, output_format, whole_file
    from batch2048.results.tests_folder import check_tests_folder, write_tests

    to_folder = arguments.output.endswith(("/", os.sep))
    path = output(arguments.output)
    if path and path.is_dir() and not to_folder:
        raise UserError(f"{path}: can't write there: it is a folder; for NAME.in files, end it with a slash")
    file_format = output_format(path, FORMATS, "judge" if to_folder else arguments.format)
    as_judge = file_format.kind == "judge"
    if as_judge:
        _refuse_what_judge_format_lacks(arguments, to_folder)
    if to_folder:
        check_tests_folder(Path(arguments.output))
        arguments.answers = True
    else:
        check_writable(path, inputs=[Path(name) for name in arguments.exclude or () if os.path.exists(name)])

    with made_set(arguments) as (schema, tables):
        if to_folder:
            write_tests(Path(arguments.output), sets.tests(tables))
        else:
            with whole_file(path) as stream:
                file_format.write(stream, schema, tables)
    if as_judge and "expected" in schema.names and _depth(arguments) != DEFAULT_DEPTH:
        notice(f"judge format has no place for the depth; solve these boards with --depth {_depth(arguments)}")
    return 0


@contextmanager
def made_set(given: Namespace) -> "Iterator[tuple[pa.Schema, Iterator[pa.Table]]]":
    """The set that the options ask for. `batch2048.generate` comes this way too."""
    from batch2048.boards import depth_number
    from batch2048.inputs.sources import sources_of
    from batch2048.puzzles import sets
    from batch2048.puzzles.choose import Wishes
    from batch2048.puzzles.draw import Recipe

    named = {name: value for name, value in vars(given).items() if value is not None and value is not False}
    options = Namespace(**vars(given) | _DEFAULTS | named)
    moves = _depth(options)
    if options.tricky and (other := next(filter(named.__contains__, [*_DEFAULTS, *_CHOOSING]), None)):
        raise UserError(f"--tricky makes one fixed set for each depth; drop --{other.replace('_', '-')}")
    if options.played is not None and named.keys() & {"fill", "min_tile", "max_tile"}:
        notice("--played takes its tiles from the game, so --fill, --min-tile and --max-tile have no effect")
    _refuse_contradictions(options, moves)

    with_answers = options.answers or options.tricky or options.length is not None
    recipe = Recipe(
        sizes=(max(options.shape),) * 2 if options.shape else options.size,
        shape=options.shape,
        fill=options.fill,
        codes=(options.min_tile.bit_length(), options.max_tile.bit_length()),
        played=options.played,
        depth=depth_number(moves) if with_answers or options.unique_first_move else 0,
    )
    excluded = {key for dataset in options.exclude or () for key in sets.keys_of(sources_of(dataset))}
    wishes = Wishes(recipe, options.seed, options.length, options.distinct, options.unique_first_move, bool(excluded))
    if options.tricky:
        batches = sets.tricky(recipe.depth)
    else:
        batches = sets.make(wishes, options.count, with_answers, excluded, options.jobs, options.quiet)
    schema = sets.schema(with_answers or "depth" in named, with_answers, "length" in named, options.prompt)
    with closing(batches):
        yield schema, sets.tables(batches, schema, str(moves), options.id_prefix)


def _depth(arguments: Namespace) -> float:
    return max([DEFAULT_DEPTH, *(arguments.length or ())]) if arguments.depth is None else arguments.depth


def _refuse_what_judge_format_lacks(arguments: Namespace, to_folder: bool) -> None:
    if to_folder and arguments.format not in (None, "judge"):
        raise UserError("-o DIR/ gets NAME.in files in judge format; drop --format, or name a file")
    if to_folder and {"/", os.sep} & set(arguments.id_prefix):
        raise UserError("with -o DIR/, ids are names of files, so --id-prefix can't hold a slash")
    if arguments.answers and not to_folder:
        raise UserError("judge format has no place for --answers; `batch2048 judge` prints them")
    if arguments.prompt or len(set(arguments.shape or ())) > 1:
        lacking = "--prompt" if arguments.prompt else "a rectangle"
        raise UserError(f"judge format has no place for {lacking}; write a file such as -o boards.csv")


def _refuse_contradictions(arguments: Namespace, moves: float) -> None:
    shortest, longest = arguments.length or (math.inf, 0)
    if arguments.min_tile > arguments.max_tile:
        raise UserError("--min-tile is larger than --max-tile")
    if arguments.tricky and not 1 <= moves <= _DEEPEST_TRICKY:
        raise UserError(f"--tricky has sets for --depth 1 to {_DEEPEST_TRICKY}")
    if longest > moves:
        raise UserError(f"no solution at --depth {moves} has {longest} moves; lower --length, or raise --depth")
    # Opposite moves merge the same tiles, so the last move of a solution always has a twin.
    if arguments.unique_first_move and min(shortest, moves) < 2:
        advice = "start --length at 2" if shortest < 2 else "raise --depth"
        raise UserError(f"no puzzle of fewer than 2 moves has a unique first move; {advice}")
