"""Draw a board after each move of its solution.

example:
  batch2048 show data/sample.csv --id sample
"""

from argparse import ArgumentParser, Namespace

from batch2048.cli.arguments import add_option, add_reading, depth, reading_of, whole


def add_arguments(parser: ArgumentParser) -> None:
    add_option(parser, "file FILE", "a result file, or a dataset (the board is then solved)")
    add_option(parser, "--id ID", "the board's id, unless the file has only one", default="")
    add_option(parser, "--nth N", "which of the boards that share this id, from 1", whole(1))
    add_option(parser, "--depth K", "solve it at this depth instead", depth)
    add_reading(parser)


def run(arguments: Namespace) -> int:
    from batch2048.inputs.dataset import Dataset
    from batch2048.inputs.sources import sources_of
    from batch2048.reports.lookup import solution_drawn

    dataset = Dataset(sources_of(arguments.file, arguments.format), reading_of(arguments))
    print(solution_drawn(dataset, arguments.id, arguments.nth, arguments.depth))
    return 0
