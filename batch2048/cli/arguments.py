"""Arguments that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from batch2048.errors import UsageError
from batch2048.rules import MAX_TILE
from batch2048.solvers import SOLVER_HELP as SOLVER_HELP
from batch2048.values.names import HEX_ORDERS, INPUT_FORMATS, ROLES
from batch2048.values.notation import parse_depth, parse_target, whole_number
from batch2048.values.reading import Reading, parse_shape

Value = TypeVar("Value")


def explaining(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """argparse would replace a ValueError's words with its own."""

    def parse_argument(text: str) -> Value:
        try:
            return parse(text)
        except ValueError as error:
            raise ArgumentTypeError(str(error)) from None

    return parse_argument


depth = explaining(parse_depth)
target = explaining(parse_target)
shape = explaining(parse_shape)


def column(text: str, roles: Sequence[str] = ROLES, example: str = "id=game") -> tuple[str, str]:
    role, _, name = text.partition("=")
    role = role.strip().lower()
    if role not in roles or not name:
        raise ArgumentTypeError(f"{text!r} is not ROLE=NAME, as in {example}; the roles are {', '.join(roles)}")
    return role, name


def whole(least: int, most: float = math.inf) -> Callable[[str], int]:
    def parse(text: str) -> int:
        number = whole_number(text)
        if number is None or not least <= number <= most:
            raise ArgumentTypeError(f"{text!r} is not a whole number from {least}" + f" to {most}" * (most < math.inf))
        return number

    return parse


def seconds(text: str) -> float:
    if not float(text) > 0:
        raise ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
    return float(text)


def tile(text: str) -> int:
    number = whole(1, MAX_TILE)(text)
    if number.bit_count() != 1:
        raise ArgumentTypeError(f"{text!r} is not a power of two")
    return number


def output(text: str) -> Path | None:
    return None if text == "-" else Path(text)


def add_jobs(parser: ArgumentParser, meaning: str = "worker processes") -> None:
    parser.add_argument("--jobs", metavar="N", type=whole(1), help=f"{meaning} (default: all usable cores)")


def add_solvers(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--solver", metavar="SPEC", action="append", default=[], help=SOLVER_HELP + "; repeatable")
    add("--solvers", metavar="DIR", action="append", default=[], help="every source file or subfolder there")


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="the text's encoding, such as cp949 (default: utf-8)")


def add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", choices=INPUT_FORMATS, type=str.lower, help="the input's format (default: by its extension)")
    add_encoding(parser)
    add("--log2", action="store_true", help="the numbers are exponents: 3 means 8, and 0 is empty")
    add("--board-columns", metavar="NAME|FIRST:LAST", help="where the board is, by name or by position from 1")
    add(
        "--column",
        metavar="ROLE=NAME",
        type=column,
        action="append",
        default=[],
        help=f"that input column is the {' or '.join(ROLES)}; in JSON, NAME may be a path; repeatable",
    )
    add("--records", metavar="PATH", help="in a .json file, the records are the list at that path, such as run.steps")
    add("--shape", metavar="RxC|any", type=shape, help="every board has R rows of C cells; any allows all rectangles")
    add("--hex", choices=HEX_ORDERS, help="a board is a hex digit to a cell, from the top left or towards it")


def reading_of(arguments: Namespace) -> Reading:
    given, columns = arguments, dict(arguments.column)
    if len(columns) < len(set(given.column)):
        raise UsageError("--column gives two names to one role")
    return Reading(
        given.format,
        given.encoding,
        given.log2,
        given.board_columns,
        columns,
        given.shape,
        given.hex,
        records=given.records,
    )


def add_run(parser: ArgumentParser) -> None:
    """What `solve` and `compare` both take."""
    add = parser.add_argument
    add(
        "inputs",
        metavar="INPUT",
        nargs="+",
        help="a file, a folder of data files or of NAME.in files, or - for standard input",
    )
    add(
        "-o",
        "--output",
        metavar="FILE|DIR/",
        help="the result file: .csv, .tsv, .jsonl, .json (each perhaps .gz) or .parquet; DIR/ gets one for each input",
    )
    add("--output-format", metavar="FORMAT", type=str.lower, help="in DIR/, as in parquet or jsonl.gz (default: csv)")
    add("--depth", metavar="K", type=depth, help="moves allowed, 0 to 1000 or inf (default: the record's, else 5)")
    add("--moves", choices=("shortest", "any"), default="shortest", help="any: stop once the tile is proven")
    add_jobs(parser)
    add("--split", choices=("auto", "always", "never"), default="auto", help="spread one board over workers")
    add("--per-move", action="store_true", help="add the best tile after each first move")
    add("--time-limit", metavar="SECONDS", type=seconds, help="per board (default: none; 10 for your own solvers)")
    add("--memory-limit", metavar="MB", type=whole(1), help="for your own solvers (default: none)")
    add("--keep", metavar="COLUMN", action="append", default=[], help="copy an input column; repeatable")
    add("--scheduler", metavar="ADDRESS", help="run on that Dask cluster")
    add("--quiet", action="store_true", help="no progress bar and no summary")
    saved = parser.add_mutually_exclusive_group()
    saved.add_argument("--resume", action="store_true", help="continue an interrupted run of the same command")
    saved.add_argument("--restart", action="store_true", help="drop an interrupted run's work, and start over")
    add_reading(parser)
