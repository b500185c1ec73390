"""Act as a contest solution: judge format in, one number per board out.

example:
  batch2048 judge --depth 10 < data/sample.txt
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from batch2048.cli.arguments import SOLVER_HELP, add_encoding, depth, whole
from batch2048.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--depth", metavar="K", type=depth, help="moves allowed, 0 to 1000 or inf (default: 5)")
    parser.add_argument("--solver", metavar="SPEC", default="fast", help=SOLVER_HELP)
    parser.add_argument("--jobs", metavar="N", type=whole(1), help="worker processes (default: all usable cores)")
    add_encoding(parser)


def run(arguments: Namespace) -> int:
    from batch2048.formats.dataset import Dataset
    from batch2048.formats.sheet import Reading
    from batch2048.formats.sources import FileSource
    from batch2048.runner.options import Options
    from batch2048.runner.run import Run

    dataset = Dataset([FileSource("-")], Reading("judge", arguments.encoding), arguments.depth)
    with closing(Run(dataset, Options([arguments.solver], arguments.jobs)).tables()) as tables:
        for table in tables:
            for tile, error in zip(table["max_tile"].to_pylist(), table["error"].to_pylist()):
                if error:  # going on would put every later answer on the wrong line
                    raise UserError(error)
                print(tile)
    return 0
