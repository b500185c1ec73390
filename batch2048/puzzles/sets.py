"""A generated set, batch by batch, and its two forms: tables, and a folder's tests."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from batch2048.formats.writing.board_text import format_boards
from batch2048.puzzles.choose import Choice, Puzzles, Wishes, solved
from batch2048.puzzles.draw import Recipe
from batch2048.rules import Board

_ROWS_AT_ONCE = 4096


def make(recipe: Recipe, wishes: Wishes, seed: int, count: int, quiet: bool) -> Iterator[Puzzles]:
    with tqdm(total=count, unit=" boards", disable=quiet or None, miniters=0, leave=False) as bar:
        if wishes == Wishes():
            for batch in map(solved, recipe.batches(seed, count)):
                bar.update(len(batch.boards))
                yield batch
            return
        choice = Choice(recipe, wishes, count)
        for added in choice.search(seed):
            bar.update(added)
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
            "board": format_boards(boards),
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


def _ids() -> Iterator[str]:
    return (f"b{number}" for number in itertools.count(1))
