"""Solve a dataset: one result row per board, in input order, then a summary.

examples:
  batch2048 solve data/sample.csv
  batch2048 solve data/sample.jsonl --depth 10 -o results.csv
"""

import sys
from argparse import ArgumentParser, Namespace

from batch2048.cli.arguments import SOLVER_HELP, add_option, add_repeatable, add_run, add_switch, target


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_option(parser, "--solver SPEC", SOLVER_HELP, default="fast")
    add_option(parser, "--target TILE|all", "the fewest moves to that tile, or to one single tile", target)
    add_switch(parser, "--first-moves", "add every move that starts a shortest solution")
    add_switch(parser, "--mirror", "with -o DIR/: each result lies below DIR as its input does in its folder")
    add_switch(parser, "--update", "with -o DIR/: solve only what changed since the last --update")
    add_repeatable(
        parser,
        "--retry STATUS",
        "the input is a result file: solve its rows of that status, and copy the others; repeatable",
    )


def run(arguments: Namespace) -> int:
    from batch2048.cli.batch import run_batch
    from batch2048.reports.document.terminal import as_text
    from batch2048.reports.summary import summarize
    from batch2048.reports.tally import Tally

    tally = None if arguments.quiet else Tally()
    batch, seconds = run_batch(arguments, [arguments.solver], tally)
    if tally:
        print(as_text(summarize(tally, seconds, text_only=True)), file=sys.stderr)
    return 0 if batch.all_is_well else 1
