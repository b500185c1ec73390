"""Act as a contest solution: judge format in, one number per board out, as soon as the board has arrived.

example:
  batch2048 judge --depth 10 < data/sample.txt
"""

import shlex
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace

from batch2048.cli.arguments import SOLVER_HELP, add_encoding, add_jobs, add_option, depth
from batch2048.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", help=SUPPRESS)
    add_option(parser, "--depth K", "moves allowed, 0 to 1000 or inf (default: 5)", depth)
    add_option(parser, "--solver SPEC", SOLVER_HELP, default="fast")
    add_jobs(parser)
    parser.add_argument(
        "--format", choices=("judge", "judge-depth"), default="judge", help="judge-depth: SIZE DEPTH above each board"
    )
    add_encoding(parser)


def run(arguments: Namespace) -> int:
    if arguments.files:
        file = shlex.quote(arguments.files[0])
        raise UsageError(
            f"judge reads standard input, as in `batch2048 judge < {file}`; for a table, use `batch2048 solve {file}`"
        )
    from batch2048.cli.judging import answer_boards

    answer_boards(sys.stdin.buffer, arguments)  # type: ignore[arg-type]
    return 0
