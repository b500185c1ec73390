"""Find a board that a solver gets wrong, shrink it, and name the mistake if it is a known one.

examples:
  batch2048 hunt solution.cpp
  batch2048 hunt --solvers class/ --time-limit 1 --memory-limit 512 -o tests/
"""

from argparse import Namespace

from batch2048.board.rules import DEFAULT_DEPTH, MAX_SIZE
from batch2048.cli.arguments import Parser, add_solver_folders
from batch2048.options import above_zero, depth, tile, whole
from batch2048.runner.options import Options


def add_arguments(parser: Parser) -> None:
    add = parser.add_option
    parser.add_positional("files FILE", "a source file; short for --solver STEM=src:FILE", "*")
    parser.add_declared(Options, "solvers")
    add_solver_folders(parser)
    add("--depth K", "moves allowed (default: 5)", depth, default=DEFAULT_DEPTH)
    add("--seed N", "the same seed gives the same boards (default: 0)", whole(0), default=0)
    add("--seconds T", "how long to look (default: 30)", above_zero("seconds"), default=30)
    add("--time-limit SECONDS", "longer on one board is a hang (default: 10)", above_zero("seconds"), default=10)
    add("--memory-limit MB", "more is a failure (default: none)", whole(1))
    add("--max-size N", "(default: the judge's 20)", whole(1, MAX_SIZE), default=20)
    add("--max-tile T", "(default: the judge's 1024)", tile, default=1024)
    add("-j --jobs N", "solvers that run at a time (default: all usable cores)", whole(1))
    add("-o --output FILE|DIR/", "FILE gets judge format, and DIR/ a test set", default="-")


def run(arguments: Namespace) -> int:
    from batch2048.cli.hunting import hunt

    return hunt(arguments)
