"""Solve a dataset: one result row per board, in input order, then a summary.

examples:
  batch2048 solve data/sample.csv
  batch2048 solve data/sample.jsonl --depth 10 -o results.csv --html page.html
  batch2048 solve boards.parquet --keep-all -o results.parquet --update
"""

import sys
from argparse import Namespace

from batch2048.cli.arguments import Parser, add_run
from batch2048.cli.documents import add_documents, document_paths, write_documents
from batch2048.runner.options import Destination, Options


def add_arguments(parser: Parser) -> None:
    add_run(parser)
    parser.add_declared(Options, "target", "first_moves", "retry")
    parser.add_declared(Destination, "update", "mirror")
    add_documents(parser)


def run(arguments: Namespace) -> int:
    from batch2048.cli.batch import run_batch

    options = Options.of(vars(arguments))
    arguments.output = arguments.output or "-"
    documents = document_paths(arguments)
    if options.quiet and not documents:
        batch, _ = run_batch(arguments, options, None)
        return 0 if batch.all_is_well else 1

    from batch2048.reports.document.terminal import as_text
    from batch2048.reports.summary import summarize
    from batch2048.reports.tally import Tally

    tally = Tally()
    batch, seconds = run_batch(arguments, options, tally, *documents)
    summary = summarize(tally, seconds, text_only=not documents)
    write_documents(summary, arguments, "solve", arguments.inputs)
    if not options.quiet:
        print(as_text(summary), file=sys.stderr)
    return 0 if batch.all_is_well else 1
