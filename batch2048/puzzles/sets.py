"""A generated set, as tables and as a folder's tests."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array, Boards
from batch2048.puzzles.choose import Choice, Wishes, puzzle_table
from batch2048.puzzles.draw import Recipe
from batch2048.rules import Board
from batch2048.runner.in_order import in_order
from batch2048.runner.progress import ProgressBar
from batch2048.solvers.built_in import FAST
from batch2048.solvers.on_the_spot import solve_now

_ROWS_AT_ONCE = 4096


def make(
    recipe: Recipe, wishes: Wishes, seed: int, count: int, jobs: int | None, quiet: bool
) -> Generator[pa.Table, None, None]:
    """Each batch is a `puzzle_table`."""
    with closing(ProgressBar(quiet)) as bar:
        if wishes == Wishes():
            # With nothing to solve, workers would only copy boards back and forth.
            with closing(in_order(_solved, recipe.batches(seed, count), jobs if recipe.depth else 1)) as batches:
                for boards, tiles, moves in batches:
                    bar.advance(len(boards), count)
                    yield puzzle_table(boards, tiles, moves)
            return
        choice = Choice(recipe, wishes, count)
        with closing(choice.search(seed, jobs)) as finds:
            for added in finds:
                bar.advance(added, count)
    puzzles = choice.puzzles()
    for first in range(0, count, _ROWS_AT_ONCE):
        yield puzzles.slice(first, _ROWS_AT_ONCE)


def schema(with_depth: bool, with_answers: bool, with_solutions: bool) -> pa.Schema:
    columns = [
        ("id", "string", True),
        ("depth", "string", with_depth),
        ("board", "string", True),
        ("expected", "int64", with_answers),
        ("expected_moves", "string", with_solutions),
        ("length", "int64", with_solutions),
    ]
    return pa.schema([(name, kind) for name, kind, is_wanted in columns if is_wanted])


def tables(batches: Iterable[pa.Table], schema: pa.Schema, depth: str) -> Iterator[pa.Table]:
    first = 1
    for batch in batches:
        columns = dict(
            zip(batch.column_names, batch.columns),
            id=[f"b{first + row}" for row in range(len(batch))],
            depth=[depth] * len(batch),
            length=pc.utf8_length(batch["expected_moves"]),
        )
        yield pa.table(columns, schema)
        first += len(batch)


def tests(tables: Iterable[pa.Table]) -> Iterator[tuple[str, Board, int]]:
    for table in tables:
        for row in table.to_pylist():
            yield row["id"], [list(map(int, line.split())) for line in row["board"].split("/")], row["expected"]


def _solved(boards: Boards) -> tuple[Boards, Array, Array]:
    if not boards.depths.any():  # spares a set without answers the compiling of the search
        return boards, boards.largest_tiles(), np.full(len(boards), "", object)
    outcomes = solve_now(FAST, boards)
    return boards, outcomes["tile"], outcomes["moves"]
