"""Replay every row's moves with the plain rules. That proves the tile reachable, not optimal.

example:
  batch2048 verify results.csv
"""

import sys
from argparse import Namespace

from batch2048.cli.arguments import Parser
from batch2048.cli.streams import say
from batch2048.errors import printable
from batch2048.inputs.layout.reading import Reading


def add_arguments(parser: Parser) -> None:
    parser.add_positional("results RESULTS", "a file written by solve or compare, or a folder of them")
    parser.add_declared(Reading, "encoding")


def run(arguments: Namespace) -> int:
    from batch2048.inputs.result_files import read_tables
    from batch2048.reports.verify import UNCHECKED, verify

    verified = unchecked = failed = 0
    for name, fault in verify(read_tables(arguments.results, arguments.encoding)):
        if fault is None:
            verified += 1
        elif fault == UNCHECKED:
            unchecked += 1
        else:
            failed += 1
            say(printable(f"{name}: {fault}"), sys.stdout)
    say(f"{verified:,} verified, {failed:,} failed, {unchecked:,} unchecked (no moves)", sys.stdout)
    return 1 if failed else 0
