"""Replay every row's moves. That proves the tile reachable, not optimal.

example:
  batch2048 verify results.csv
"""

import sys
from argparse import Namespace
from contextlib import closing

from batch2048.cli.arguments import Parser
from batch2048.cli.streams import say
from batch2048.errors import printable
from batch2048.inputs.layout.reading import Reading
from batch2048.runner.options import Options


def add_arguments(parser: Parser) -> None:
    parser.add_positional("results RESULTS", "a file written by solve or compare, or a folder of them")
    parser.add_declared(Options, "jobs")
    parser.add_declared(Reading, "encoding")


def run(arguments: Namespace) -> int:
    from batch2048.reports.stored import of_each_table
    from batch2048.reports.verify import COLUMNS, replayed

    jobs = Options.of(vars(arguments)).jobs
    verified = unchecked = failed = 0
    with closing(of_each_table(replayed, arguments.results, COLUMNS, arguments.encoding, jobs)) as parts:
        for part in parts:
            verified += part.verified
            unchecked += part.unchecked
            failed += len(part.failures)
            if part.failures:
                say("\n".join(printable(f"{name}: {fault}") for name, fault in part.failures), sys.stdout)
    say(f"{verified:,} verified, {failed:,} failed, {unchecked:,} unchecked (no moves)", sys.stdout)
    if not verified and not failed:
        say("No row has moves to replay, so nothing is proven.", sys.stdout)
    return 0 if verified and not failed else 1
