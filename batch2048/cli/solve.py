"""Solve a dataset: one result row per board, in input order, then a summary.

examples:
  batch2048 solve data/sample.csv
  batch2048 solve data/sample.jsonl --depth 10 -o results.csv
"""

import sys
from argparse import Namespace

from batch2048.cli.arguments import Parser, add_run
from batch2048.errors import UsageError
from batch2048.runner.options import Destination, Options


def add_arguments(parser: Parser) -> None:
    add_run(parser)
    parser.add_declared(Options, "target", "first_moves", "retry")
    parser.add_declared(Destination, "update", "mirror")


def run(arguments: Namespace) -> int:
    from batch2048.cli.batch import run_batch
    from batch2048.reports.document.terminal import as_text
    from batch2048.reports.summary import summarize
    from batch2048.reports.tally import Tally

    options = Options.of(vars(arguments))
    if len(options.solvers) > 1:
        raise UsageError("solve takes one --solver; `batch2048 compare` runs several")
    tally = None if options.quiet else Tally()
    batch, seconds = run_batch(arguments, options, tally)
    if tally:
        print(as_text(summarize(tally, seconds, text_only=True)), file=sys.stderr)
    return 0 if batch.all_is_well else 1
