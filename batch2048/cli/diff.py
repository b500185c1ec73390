"""Compare two result files without solving again. Exits with 1 if more than speed changed.

example:
  batch2048 diff old.csv new.csv
"""

from argparse import Namespace

from batch2048.cli.arguments import Parser
from batch2048.cli.documents import add_documents, deliver, document_paths
from batch2048.inputs.layout.reading import Reading
from batch2048.runner.options import Options


def add_arguments(parser: Parser) -> None:
    parser.add_positional("old OLD", "a file written by solve or compare, or a folder of them")
    parser.add_positional("new NEW", "another")
    add_documents(parser)
    parser.add_declared(Options, "jobs")
    parser.add_declared(Reading, "encoding")


def run(arguments: Namespace) -> int:
    from batch2048.cli.batch import open_inputs
    from batch2048.reports.diff import COLUMNS, compared_part, diff
    from batch2048.reports.stored import of_each_table

    names = [arguments.old, arguments.new]
    open_inputs(names, *document_paths(arguments))
    jobs = Options.of(vars(arguments)).jobs
    old, new = (list(of_each_table(compared_part, name, COLUMNS, arguments.encoding, jobs)) for name in names)
    document = diff(old, new)
    return deliver(document, arguments, "diff", names)
