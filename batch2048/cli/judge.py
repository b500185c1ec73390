"""Act as a contest solution: judge format in, one number per board out, as soon as the board has arrived.

example:
  batch2048 judge --depth 10 < data/sample.txt
"""

import io
import shlex
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import cast

from batch2048.cli.arguments import SOLVER_HELP, add_encoding, add_jobs, depth
from batch2048.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", help=SUPPRESS)
    add("--depth", metavar="K", type=depth, help="moves allowed, 0 to 1000 or inf (default: 5)")
    add("--solver", metavar="SPEC", default="fast", help=SOLVER_HELP)
    add_jobs(parser)
    add("--format", choices=("judge", "judge-depth"), default="judge", help="judge-depth: SIZE DEPTH above each board")
    add_encoding(parser)


def run(arguments: Namespace) -> int:
    if arguments.files:
        file = shlex.quote(arguments.files[0])
        raise UsageError(
            f"judge reads standard input, as in `batch2048 judge < {file}`; for a table, use `batch2048 solve {file}`"
        )
    from batch2048.cli.judging import answers
    from batch2048.values.reading import Reading

    reading = Reading(arguments.format, arguments.encoding)
    stream = cast(io.BufferedReader, sys.stdin.buffer)
    for lines in answers(stream, reading, arguments.depth, arguments.solver, arguments.jobs):
        print(lines, flush=True)
    return 0
