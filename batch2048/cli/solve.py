"""Solve a dataset: one result row per board, in input order, then a summary.

examples:
  batch2048 solve data/sample.csv
  batch2048 solve data/sample.jsonl --depth 10 -o results.csv
"""

import sys
from argparse import ArgumentParser, Namespace

from batch2048.cli.arguments import SOLVER_HELP, add_run, target


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--solver", metavar="SPEC", default="fast", help=SOLVER_HELP)
    parser.add_argument(
        "--target", metavar="TILE|all", type=target, help="the fewest moves to that tile, or to one single tile"
    )
    add = parser.add_argument
    add("--first-moves", action="store_true", help="add every move that starts a shortest solution")
    add(
        "--mirror", action="store_true", help="with -o DIR/: each result lies below DIR as its input does in its folder"
    )
    add("--update", action="store_true", help="with -o DIR/: solve only what changed since the last --update")
    add(
        "--retry",
        metavar="STATUS",
        action="append",
        default=[],
        help="the input is a result file: solve its rows of that status, and copy the others; repeatable",
    )


def run(arguments: Namespace) -> int:
    from batch2048.analysis.document.terminal import as_text
    from batch2048.analysis.summary import summarize
    from batch2048.cli.batch import Batch
    from batch2048.tally import Tally

    tally = None if arguments.quiet else Tally()
    batch = Batch(
        arguments,
        tally,
        solvers=[arguments.solver],
        target=arguments.target,
        retry=arguments.retry,
        first_moves=arguments.first_moves,
    )
    seconds = batch.run()
    if tally:
        print(as_text(summarize(tally, seconds)), file=sys.stderr)
    return 0 if batch.all_is_well else 1
