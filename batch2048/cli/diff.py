"""Compare two result files without solving again. Exits with 1 if more than speed changed.

example:
  batch2048 diff old.csv new.csv
"""

from argparse import ArgumentParser, Namespace

from batch2048.cli.arguments import add_encoding


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a file written by solve or compare")
    parser.add_argument("new", metavar="NEW", help="another")
    add_encoding(parser)


def run(arguments: Namespace) -> int:
    from batch2048.analysis.diff import diff
    from batch2048.formats.results import read_tables

    difference = diff(*(read_tables(name, arguments.encoding) for name in (arguments.old, arguments.new)))
    print(difference.text)
    return 1 if difference.changed else 0
