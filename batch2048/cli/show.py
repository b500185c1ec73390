"""Draw a board after each move of its solution.

example:
  batch2048 show data/sample.csv --id sample
"""

from argparse import ArgumentParser, Namespace

from batch2048.cli.arguments import add_reading, depth, reading_of, whole


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a result file, or a dataset (the board is then solved)")
    add("--id", default="", help="the board's id, unless the file has only one")
    add("--nth", metavar="N", type=whole(1), help="which of the boards that share this id, from 1")
    add("--depth", metavar="K", type=depth, help="solve it at this depth instead")
    add_reading(parser)


def run(arguments: Namespace) -> int:
    from batch2048.analysis.lookup import solution_drawn
    from batch2048.inputs.dataset import Dataset
    from batch2048.inputs.sources import sources_of

    dataset = Dataset(sources_of(arguments.file, arguments.format), reading_of(arguments))
    print(solution_drawn(dataset, arguments.id, arguments.nth, arguments.depth))
    return 0
