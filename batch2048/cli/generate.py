"""Make a reproducible dataset, or a set of puzzles with their answers.

examples:
  batch2048 generate --count 1000 --size 4-8 --seed 1 -o boards.csv
  batch2048 generate --count 100 --size 4 --seed 1 --played --answers -o games.jsonl
  batch2048 generate --count 700 --size 4-5 --length 2-8 --distinct --unique-first-move -o puzzles.jsonl
  batch2048 generate --length 2-6 --exclude puzzles.jsonl --prompt --id-prefix test -o test.jsonl
  batch2048 generate --tricky -o tests/
"""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from batch2048.board.rules import DEFAULT_DEPTH, MAX_DEPTH, MAX_SIZE
from batch2048.board.values.names import RESULT_FORMATS
from batch2048.cli.arguments import add_jobs, add_option, add_switch, depth, output, shape, tile, whole
from batch2048.errors import UserError, notice

FORMATS = (*RESULT_FORMATS, "judge")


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
    add = partial(add_option, parser)
    switch = partial(add_switch, parser)
    add("--count N", "how many boards (default: 100)", whole(1))
    one_of: Any = parser.add_mutually_exclusive_group()
    add_option(one_of, "--size N[-M]", "or a range of sizes (default: 4)", span(1, MAX_SIZE))
    add_option(one_of, "--shape RxC", "rectangles of R rows and C columns", exact_shape)
    add("--seed S", "the same seed gives the same boards (default: 0)", whole(0))
    add("--fill P", "the chance that a cell holds a tile (default: 0.7)", chance)
    add("--min-tile T", "(default: 2)", tile)
    add("--max-tile T", "(default: 1024)", tile)
    add(
        "--played MOVES",
        "positions of the real game instead, after up to MOVES random moves (default: 150)",
        whole(0),
        nargs="?",
        const=150,
    )
    add("--depth K", "add a depth column", depth)
    switch("--answers", "add the columns depth and expected")
    add(
        "--length A[-B]",
        "equally many boards whose shortest solution has each of A to B moves, with their answers;"
        " the depth is B unless that is below 5 or --depth says otherwise",
        span(0, MAX_DEPTH),
    )
    switch("--distinct", "no two boards are rotations or mirror images of each other")
    switch("--unique-first-move", "only one first move starts a shortest solution")
    add("--exclude FILE", "no board of that dataset, nor an image of one; repeatable", action="append")
    switch("--prompt", "add the column prompt, which asks a model for the solution")
    add("--id-prefix TEXT", "what stands before the number in an id (default: b)", default="b")
    switch("--tricky", "the standard test set for the depth, which fails the known mistakes")
    add_jobs(parser)
    switch("--quiet", "no progress bar")
    parser.add_argument("--format", choices=FORMATS, help="(default: by the extension of FILE, else csv)")
    add("-o --output FILE|DIR/", "DIR/ gets NAME.in and NAME.out pairs", default="-")


def run(arguments: Namespace) -> int:
    from batch2048.puzzles import sets
    from batch2048.puzzles.wishes import Wishes
    from batch2048.results.files import check_writable, output_format, whole_file
    from batch2048.results.tests_folder import write_tests

    to_folder = arguments.output.endswith(("/", os.sep))
    path = output(arguments.output)
    if path and path.is_dir() and not to_folder:
        raise UserError(f"{path}: can't write there: it is a folder; for NAME.in files, end it with a slash")
    file_format = output_format(path, FORMATS, "judge" if to_folder else arguments.format)
    as_judge = file_format.kind == "judge"
    if as_judge:
        _refuse_what_judge_format_lacks(arguments, to_folder)
    arguments.answers |= to_folder
    wishes = Wishes(**vars(arguments))
    exclude = arguments.exclude or []

    with closing(sets.tables(wishes, exclude)) as tables:  # no work starts before the first is asked for
        if to_folder:
            write_tests(Path(arguments.output), sets.tests(tables))
        else:
            check_writable(path, inputs=map(output, exclude))
            with whole_file(path) as stream:
                file_format.write(stream, sets.schema(wishes), tables)
    if as_judge and wishes.answers and wishes.moves != DEFAULT_DEPTH:
        notice(f"judge format has no place for the depth; solve these boards with --depth {wishes.moves}")
    return 0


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
