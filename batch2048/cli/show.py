"""Draw a board after each move of its solution.

example:
  batch2048 show data/sample.csv --id sample
"""

from argparse import Namespace

from batch2048.cli.arguments import Parser
from batch2048.inputs.layout.reading import Reading
from batch2048.options import whole
from batch2048.runner.options import Options


def add_arguments(parser: Parser) -> None:
    parser.add_positional("file FILE", "a result file, or a dataset (the board is then solved)")
    parser.add_option("--id ID", "the board's id, unless the file has only one", default="")
    parser.add_option("--nth N", "which of the boards that share this id, from 1", whole(1))
    parser.add_declared(Options, "depth", depth="solve it at this depth instead")
    parser.add_declared(Reading)


def run(arguments: Namespace) -> int:
    from batch2048.inputs.dataset import Dataset
    from batch2048.inputs.sources import sources_of
    from batch2048.reports.lookup import solution_drawn

    reading = Reading.of(vars(arguments))
    depth = Options.of(vars(arguments)).depth
    dataset = Dataset(sources_of(arguments.file, reading.format), reading)
    print(solution_drawn(dataset, arguments.id, arguments.nth, depth))
    return 0
