"""Make a reproducible dataset.

examples:
  batch2048 generate --count 1000 --size 4-8 --seed 1 -o boards.csv
  batch2048 generate --count 100 --size 4 --seed 1 --played --answers -o games.jsonl
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from typing import Any

from batch2048.cli.arguments import depth, output, tile, whole
from batch2048.errors import UserError
from batch2048.formats.names import RESULT_FORMATS
from batch2048.rules import DEFAULT_DEPTH, MAX_SIZE

FORMATS = (*RESULT_FORMATS, "judge")
CELLS_AT_ONCE = 2**18


def sizes(text: str) -> tuple[int, int]:
    smallest, largest = (whole(1, MAX_SIZE)(part) for part in (text.partition("-")[0], text.split("-", 1)[-1]))
    if smallest > largest:
        raise ArgumentTypeError(f"{text!r} runs backwards")
    return smallest, largest


def chance(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError(f"{text!r} is not between 0 and 1")
    return float(text)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--count", metavar="N", type=whole(1), default=100, help="how many boards (default: 100)")
    add("--size", metavar="N[-M]", type=sizes, default=(4, 4), help="their size, or a range (default: 4)")
    add("--seed", metavar="S", type=whole(0), default=0, help="the same seed gives the same boards (default: 0)")
    add("--fill", metavar="P", type=chance, default=0.7, help="the chance that a cell holds a tile (default: 0.7)")
    add("--min-tile", metavar="T", type=tile, default=2, help="(default: 2)")
    add("--max-tile", metavar="T", type=tile, default=1024, help="(default: 1024)")
    add(
        "--played",
        metavar="MOVES",
        nargs="?",
        type=whole(0),
        const=150,
        help="positions of the real game instead, after up to MOVES random moves (default: 150)",
    )
    add("--depth", metavar="K", type=depth, help="add a depth column")
    add("--answers", action="store_true", help="add the columns depth and expected")
    add("--format", choices=FORMATS, help="(default: by the extension of FILE, else csv)")
    add("-o", "--output", metavar="FILE", type=output, help="(default: standard output)")


def run(arguments: Namespace) -> int:
    import pyarrow as pa

    from batch2048.formats.writers import WRITERS
    from batch2048.runner.output import check_writable, output_format, whole_file

    kind = arguments.format or output_format(arguments.output, FORMATS)
    if arguments.min_tile > arguments.max_tile:
        raise UserError("--min-tile is larger than --max-tile")
    if kind == "judge" and arguments.answers:
        raise UserError("judge format has no place for --answers; `batch2048 judge` prints them")
    check_writable(arguments.output)
    fields = [("id", pa.string())]
    fields += [("depth", pa.string())] * (arguments.answers or arguments.depth is not None)
    fields += [("board", pa.string())] + [("expected", pa.int64())] * arguments.answers
    with whole_file(arguments.output) as stream:
        WRITERS[kind](stream, pa.schema(fields), _tables(arguments, pa.schema(fields)))
    return 0


def _tables(arguments: Namespace, schema: Any) -> Iterator[Any]:
    import numpy as np
    import pyarrow as pa

    from batch2048.boards import depth_number
    from batch2048.formats.board_text import format_boards
    from batch2048.generate import played_boards, random_boards
    from batch2048.solvers.built_in import FAST
    from batch2048.solvers.on_the_spot import solve_now

    rng, moves = (np.random.default_rng(arguments.seed), DEFAULT_DEPTH if arguments.depth is None else arguments.depth)
    codes = arguments.min_tile.bit_length(), arguments.max_tile.bit_length()
    at_once = CELLS_AT_ONCE // arguments.size[1] ** 2
    for first in range(0, arguments.count, at_once):
        count = min(at_once, arguments.count - first)
        if arguments.played is None:
            boards = random_boards(rng, count, arguments.size, arguments.fill, codes, depth_number(moves))
        else:
            boards = played_boards(rng, count, arguments.size, arguments.played, depth_number(moves))
        columns = {
            "id": [f"b{first + number + 1}" for number in range(count)],
            "depth": [str(moves)] * count,
            "board": format_boards(boards.cells, boards.sizes),
            "expected": solve_now(FAST, boards)["tile"] if arguments.answers else None,
        }
        yield pa.table([columns[name] for name in schema.names], schema=schema)
