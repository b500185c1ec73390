"""Summarise result files.

example:
  batch2048 report results.csv --html page.html
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from batch2048.cli.arguments import add_encoding
from batch2048.errors import printable

if TYPE_CHECKING:
    from batch2048.analysis.summary import Summary


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="RESULTS", nargs="+", help="a file written by solve or compare")
    add_page(parser)
    add_encoding(parser)


def run(arguments: Namespace) -> int:
    from batch2048.analysis.summary import Summary
    from batch2048.analysis.tally import Tally
    from batch2048.analysis.terminal import as_text
    from batch2048.cli.batch import open_inputs
    from batch2048.formats.results import read_tables

    open_inputs(arguments.inputs, arguments.html)
    tally = Tally(pairing=True)
    for name in arguments.inputs:
        for table in read_tables(name, arguments.encoding):
            tally.add(table)
    summary = Summary(tally)
    print(as_text(summary))
    write_page(arguments, summary)
    return 0 if summary.all_is_well() else 1


def add_page(parser: ArgumentParser) -> None:
    parser.add_argument("--html", metavar="FILE", type=Path, help="also write a page with charts and boards")


def write_page(arguments: Namespace, summary: "Summary") -> None:
    if arguments.html:
        from batch2048.analysis.page import as_html
        from batch2048.runner.output import whole_file

        title = "batch2048: " + printable(", ".join(Path(name).name for name in arguments.inputs))[:200]
        with whole_file(arguments.html) as stream:
            stream.write(as_html(summary, title).encode())
