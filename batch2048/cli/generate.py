"""Make a reproducible dataset, or a set of puzzles with their answers.

examples:
  batch2048 generate --count 1000 --size 4-8 --seed 1 -o boards.csv
  batch2048 generate --count 100 --size 4 --seed 1 --played --answers -o games.jsonl
  batch2048 generate --count 700 --size 4-5 --length 2-8 --distinct --unique-first-move -o puzzles.jsonl
  batch2048 generate --length 2-6 --exclude puzzles.jsonl --prompt --id-prefix test -o test.jsonl
  batch2048 generate --tricky -o tests/
"""

import os
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from batch2048.board.rules import DEFAULT_DEPTH
from batch2048.board.values.names import RESULT_FORMATS
from batch2048.cli.arguments import Parser, output
from batch2048.errors import UserError, notice
from batch2048.options import one_of
from batch2048.puzzles.wishes import Wishes
from batch2048.runner.options import Options

FORMATS = (*RESULT_FORMATS, "judge")


def add_arguments(parser: Parser) -> None:
    parser.add_option("-o --output FILE|DIR/", "DIR/ gets NAME.in and NAME.out pairs", default="-")
    parser.add_declared(Wishes)
    parser.add_option("--exclude FILE", "no board of that dataset, nor an image of one; repeatable", action="append")
    parser.add_option(
        "--format FORMAT", f"{', '.join(FORMATS)} (default: by the extension of FILE, else csv)", one_of(FORMATS)
    )
    parser.add_declared(Options, "jobs", "quiet", quiet="no progress bar")


def run(arguments: Namespace) -> int:
    from batch2048.puzzles import sets
    from batch2048.puzzles.excluded import Excluded
    from batch2048.results.files import OutputFile, check_writable, is_stream, output_format, whole_file
    from batch2048.results.tests_folder import write_tests

    to_folder = arguments.output.endswith(("/", os.sep))
    path = output(arguments.output)
    if path and path.is_dir() and not to_folder:
        raise UserError(f"{path}: can't write there: it is a folder; for NAME.in files, end it with a slash")
    file_format = output_format(path, FORMATS, "judge" if to_folder else arguments.format)
    as_judge = file_format.kind == "judge"
    wishes = Wishes.of(vars(arguments) | {"answers": arguments.answers or to_folder})
    if as_judge:
        _refuse_what_judge_format_lacks(arguments, wishes, to_folder)
    loses_depth = as_judge and not to_folder and wishes.moves != DEFAULT_DEPTH
    if loses_depth and not is_stream(path):
        advice = "write a folder (-o tests/) or a table (-o boards.csv), or send --format judge to standard output"
        raise UserError(f"a file in judge format has no place for the depth {wishes.moves}; {advice}")
    excluded = Excluded(arguments.exclude or ())

    with closing(sets.tables(wishes, excluded)) as tables:  # no work starts before the first is asked for
        if to_folder:
            write_tests(Path(arguments.output), sets.tests(tables), wishes.moves)
        else:
            check_writable(OutputFile(path, sets.replaceable(wishes, file_format.kind)), inputs=excluded.files())
            with whole_file(path) as stream:
                file_format.write(stream, sets.schema(wishes), tables)
    if loses_depth:
        notice(f"judge format has no place for the depth; solve these boards with --depth {wishes.moves}")
    return 0


def _refuse_what_judge_format_lacks(arguments: Namespace, wishes: Wishes, to_folder: bool) -> None:
    if to_folder and arguments.format not in (None, "judge"):
        raise UserError("-o DIR/ gets NAME.in files in judge format; drop --format, or name a file")
    if to_folder and {"/", os.sep} & set(wishes.id_prefix):
        raise UserError("with -o DIR/, ids are names of files, so --id-prefix can't hold a slash")
    if arguments.answers and not to_folder:
        raise UserError("judge format has no place for --answers; `batch2048 judge` prints them")
    if arguments.prompt or len(set(wishes.shape or ())) > 1:
        lacking = "--prompt" if arguments.prompt else "a rectangle"
        raise UserError(f"judge format has no place for {lacking}; write a file such as -o boards.csv")
