"""Arguments that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from batch2048.board.rules import MAX_TILE
from batch2048.board.values.names import HEX_ORDERS, INPUT_FORMATS, ROLES
from batch2048.board.values.notation import parse_depth, parse_shape, parse_target, whole_number
from batch2048.errors import UsageError
from batch2048.inputs.layout.reading import Reading
from batch2048.solvers import SOLVER_HELP as SOLVER_HELP


def explaining(parse: Callable[[str], object]) -> Callable[[str], Any]:
    """argparse would replace a ValueError's words with its own."""

    def parse_argument(text: str) -> object:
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


def add_option(
    parser: ArgumentParser, usage: str, meaning: str, parse: Callable[[str], object] = str, **settings: Any
) -> None:
    """`usage` is its flags and then the name of its value, as in `-o --output FILE`."""
    *flags, value = usage.split()
    parser.add_argument(*flags, metavar=value, help=meaning, type=parse, **settings)


add_repeatable = partial(add_option, action="append", default=[])


def add_switch(parser: Any, flag: str, meaning: str) -> None:
    """To a parser, or to one of its groups."""
    parser.add_argument(flag, action="store_true", help=meaning)


def add_jobs(parser: ArgumentParser, meaning: str = "worker processes") -> None:
    add_option(parser, "--jobs N", f"{meaning} (default: all usable cores)", whole(1))


def add_solvers(parser: ArgumentParser) -> None:
    add_repeatable(parser, "--solver SPEC", SOLVER_HELP + "; repeatable")
    add_repeatable(parser, "--solvers DIR", "every source file or subfolder there", dest="folders")


def add_encoding(parser: ArgumentParser) -> None:
    add_option(parser, "--encoding NAME", "the text's encoding, such as cp949 (default: utf-8)")


def add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", choices=INPUT_FORMATS, type=str.lower, help="the input's format (default: by its extension)")
    add_encoding(parser)
    add_switch(parser, "--log2", "the numbers are exponents: 3 means 8, and 0 is empty")
    add_option(parser, "--board-columns NAME|FIRST:LAST", "where the board is, by name or by position from 1")
    add_repeatable(
        parser,
        "--column ROLE=NAME",
        f"that input column is the {' or '.join(ROLES)}; in JSON, NAME may be a path; repeatable",
        column,
    )
    add_option(parser, "--records PATH", "in a .json file, the records are the list at that path, such as run.steps")
    add_option(parser, "--shape RxC|any", "every board has R rows of C cells; any allows all rectangles", shape)
    add("--hex", choices=HEX_ORDERS, help="a board is a hex digit to a cell, from the top left or towards it")


def reading_of(given: Namespace) -> Reading:
    columns = dict(given.column)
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
    add_option(
        parser, "inputs INPUT", "a file, a folder of data files or of NAME.in files, or - for standard input", nargs="+"
    )
    add_option(
        parser,
        "-o --output FILE|DIR/",
        "the result file: .csv, .tsv, .jsonl, .json (each perhaps .gz) or .parquet; DIR/ gets one for each input",
    )
    add_option(parser, "--output-format FORMAT", "in DIR/, as in parquet or jsonl.gz (default: csv)", str.lower)
    add_option(parser, "--depth K", "moves allowed, 0 to 1000 or inf (default: the record's, else 5)", depth)
    add("--moves", choices=("shortest", "any"), default="shortest", help="any: stop once the tile is proven")
    add_jobs(parser)
    add("--split", choices=("auto", "always", "never"), default="auto", help="spread one board over workers")
    add_switch(parser, "--per-move", "add the best tile after each first move")
    add_option(parser, "--time-limit SECONDS", "per board (default: none; 10 for your own solvers)", seconds)
    add_option(parser, "--memory-limit MB", "for your own solvers (default: none)", whole(1))
    add_repeatable(parser, "--keep COLUMN", "copy an input column; repeatable")
    add_option(parser, "--scheduler ADDRESS", "run on that Dask cluster")
    add_switch(parser, "--quiet", "no progress bar and no summary")
    saved = parser.add_mutually_exclusive_group()
    add_switch(saved, "--resume", "continue an interrupted run of the same command")
    add_switch(saved, "--restart", "drop an interrupted run's work, and start over")
    add_reading(parser)
