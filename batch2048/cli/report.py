"""Summarise result files.

examples:
  batch2048 report results.csv --html page.html
  batch2048 report results.csv --by size --by length
"""

from argparse import Namespace

from batch2048.cli.arguments import Parser
from batch2048.cli.documents import add_by, add_documents, deliver, document_paths
from batch2048.inputs.layout.reading import Reading
from batch2048.runner.options import Options


def add_arguments(parser: Parser) -> None:
    parser.add_positional("inputs RESULTS", "a file written by solve or compare, or a folder of them", "+")
    add_by(parser, "a kept one")
    add_documents(parser)
    parser.add_declared(Options, "jobs")
    parser.add_declared(Reading, "encoding")


def run(arguments: Namespace) -> int:
    from batch2048.cli.batch import open_inputs
    from batch2048.inputs.result_files import result_blocks
    from batch2048.reports.summary import summarize
    from batch2048.reports.tally.stored import tally_of

    open_inputs(arguments.inputs, *document_paths(arguments))
    jobs = Options.of(vars(arguments)).jobs
    blocks = (block for name in arguments.inputs for block in result_blocks(name, arguments.encoding))
    document = summarize(tally_of(blocks, arguments.by, jobs))
    return deliver(document, arguments, "report", arguments.inputs)
