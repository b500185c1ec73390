"""Act as a contest solution: judge format in, one number per board out, as soon as the board has arrived.

example:
  batch2048 judge --depth 10 < data/sample.txt
"""

import shlex
import sys
from argparse import SUPPRESS, Namespace

from batch2048.cli.arguments import Parser
from batch2048.errors import UsageError
from batch2048.inputs.layout.reading import Reading
from batch2048.options import Group, one_of
from batch2048.runner.options import Options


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
    from batch2048.cli.judging import answer_boards

    options = Options.of(vars(arguments), moves="any")
    if len(options.solvers) > 1:
        raise UsageError("judge takes one --solver")
    answer_boards(sys.stdin.buffer, Reading.of(vars(arguments)), options)  # type: ignore[arg-type]
    return 0
