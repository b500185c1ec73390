"""A generated set, batch by batch, and its two forms: tables, and a folder's tests."""

import itertools
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Boards
from batch2048.puzzles.choose import Choice, Puzzles, Wishes, solved
from batch2048.puzzles.draw import Recipe
from batch2048.rules import Board
from batch2048.runner.in_order import in_order
from batch2048.runner.jobs.job import Progress
from batch2048.runner.progress import ProgressBar
from batch2048.values.board_format import format_boards

_ROWS_AT_ONCE = 4096


def make(
    recipe: Recipe, wishes: Wishes, seed: int, count: int, jobs: int | None, quiet: bool
) -> Generator[Puzzles, None, None]:
    with closing(ProgressBar(quiet)) as bar:
        if wishes == Wishes():
            # With nothing to solve, workers would only copy boards back and forth.
            with closing(in_order(solved, recipe.batches(seed, count), jobs if recipe.depth else 1)) as batches:
                for batch in batches:
                    bar.advance(Progress(solved=len(batch.boards)), count)
                    yield batch
            return
        choice = Choice(recipe, wishes, count)
        with closing(choice.search(seed, jobs)) as finds:
            for added in finds:
                bar.advance(Progress(solved=added), count)
    puzzles = choice.puzzles()
    for first in range(0, count, _ROWS_AT_ONCE):
        yield puzzles.take(slice(first, first + _ROWS_AT_ONCE))


def schema(with_depth: bool, with_answers: bool, with_solutions: bool) -> pa.Schema:
    columns = [
        ("id", pa.string(), True),
        ("depth", pa.string(), with_depth),
        ("board", pa.string(), True),
        ("expected", pa.int64(), with_answers),
        ("expected_moves", pa.string(), with_solutions),
        ("length", pa.int64(), with_solutions),
    ]
    return pa.schema([(name, kind) for name, kind, present in columns if present])


def tables(batches: Iterable[Puzzles], schema: pa.Schema, depth: str) -> Iterator[pa.Table]:
    ids = _ids()
    for boards, tiles, moves in batches:
        columns = {
            "id": list(itertools.islice(ids, len(boards))),
            "depth": [depth] * len(boards),
            "board": _board_texts(boards),
            "expected": tiles,
            "expected_moves": moves,
            "length": np.fromiter(map(len, moves), np.int64),
        }
        yield pa.table([columns[name] for name in schema.names], schema=schema)


def tests(batches: Iterable[Puzzles]) -> Iterator[tuple[str, Board, int]]:
    ids = _ids()
    for boards, tiles, _ in batches:
        for row, tile in enumerate(tiles.tolist()):
            yield next(ids), boards.as_list(row), tile


def _board_texts(boards: Boards) -> pa.Array:
    """Without brackets, one row of four would read back as a flat 2 × 2 board."""
    heights, widths = boards.rows_and_columns().T
    texts = format_boards(boards)
    return pc.binary_join_element_wise("[[", texts, "]]", "") if ((heights == 1) & (widths > 1)).any() else texts


def _ids() -> Iterator[str]:
    return (f"b{number}" for number in itertools.count(1))
