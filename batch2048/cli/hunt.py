"""Find a board that a solver gets wrong, shrink it, and name the mistake if it is a known one.

examples:
  batch2048 hunt solution.cpp
  batch2048 hunt --solvers class/ --time-limit 1 --memory-limit 512 -o tests/
"""

from argparse import ArgumentParser, Namespace

from batch2048.board.rules import DEFAULT_DEPTH, MAX_SIZE
from batch2048.cli.arguments import add_jobs, add_option, add_solvers, depth, seconds, tile, whole


def add_arguments(parser: ArgumentParser) -> None:
    add_option(parser, "files FILE", "a source file; short for --solver STEM=src:FILE", nargs="*")
    add_solvers(parser)
    add_option(parser, "--depth K", "moves allowed (default: 5)", depth, default=DEFAULT_DEPTH)
    add_option(parser, "--seed N", "the same seed gives the same boards (default: 0)", whole(0), default=0)
    add_option(parser, "--seconds T", "how long to look (default: 30)", seconds, default=30)
    add_option(parser, "--time-limit SECONDS", "longer on one board is a hang (default: 10)", seconds, default=10)
    add_option(parser, "--memory-limit MB", "more is a failure (default: none)", whole(1))
    add_option(parser, "--max-size N", "(default: the judge's 20)", whole(1, MAX_SIZE), default=20)
    add_option(parser, "--max-tile T", "(default: the judge's 1024)", tile, default=1024)
    add_jobs(parser, "solvers that run at a time")
    add_option(parser, "-o --output FILE|DIR/", "FILE gets judge format, and DIR/ a test set", default="-")


def run(arguments: Namespace) -> int:
    from batch2048.cli.hunting import hunt

    return hunt(arguments)
