"""A generated set, as tables and as a folder's tests."""

import itertools
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

import numpy as np
import pyarrow as pa

from batch2048.boards import Boards
from batch2048.errors import UserError, each_notice_once
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.sources import Source
from batch2048.mistakes.standard import standard_set
from batch2048.puzzles.choose import Wishes, chosen, solved, spelled
from batch2048.puzzles.symmetry import symmetry_keys
from batch2048.rules import Board
from batch2048.runner.in_order import in_order
from batch2048.runner.progress import ProgressBar
from batch2048.values.reading import ANY_SHAPE, Reading

_ROWS_AT_ONCE = 4096
_PROMPT = """\
This is a puzzle of the game 2048, in which no new tile ever appears.

A move is L (left), R (right), U (up) or D (down). It slides every tile as far as it can go in that direction. \
Two equal tiles that meet merge into one tile of their sum. A tile that a merge made does not merge again in the \
same move. Of three or more equal tiles in a line, those nearest to the side that they move toward merge first.

This is the board, row by row from the top. A 0 is an empty cell.

{rows}

You may play {limit}. Make the largest tile on the board as large as possible, with as few moves as possible. \
Which moves do you play?

End your reply with <answer>...</answer>, with the letters of your moves, in order, in the place of the dots. \
If no moves can make a larger tile than the board has, put nothing in their place."""


def make(
    wishes: Wishes, count: int, with_answers: bool, excluded: set[bytes], jobs: int | None, quiet: bool
) -> Generator[pa.Table, None, None]:
    """The boards are `solved`, or at least `spelled`."""
    with closing(ProgressBar(quiet)) as bar:
        if not (wishes.lengths or wishes.distinct or wishes.unique_first_move or excluded):
            # With nothing to solve, workers would only copy boards back and forth.
            work, jobs = (solved, jobs) if with_answers else (spelled, 1)
            with closing(in_order(work, wishes.recipe.batches(wishes.seed, count), jobs)) as batches:
                for batch in batches:
                    bar.advance(len(batch), count)
                    yield batch
            return
        puzzles = chosen(wishes, count, excluded, jobs, bar)
    yield from puzzles.to_batches(_ROWS_AT_ONCE)


def tricky(depth: int) -> Generator[pa.Table, None, None]:
    """The standard test set."""
    yield solved(Boards.from_lists(standard_set(depth), depth))


def keys_of(sources: list[Source]) -> set[bytes]:
    """Of the boards to exclude. One that can't be read might be any board, so it is not passed over."""
    keys: set[bytes] = set()
    try:
        with each_notice_once(held=True):  # they name reading options
            dataset = Dataset(sources, Reading(shape=ANY_SHAPE), keep=())
            for records in map(dataset.reader(None).read, dataset.blocks()):
                for row in np.flatnonzero(records.boards.sizes == 0).tolist():
                    raise UserError(records.faults[row])
                keys.update(symmetry_keys(records.boards))
    except UserError as error:
        raise UserError(f"--exclude: {error} (for reading options, `solve` it, and exclude the results)") from None
    return keys


def schema(with_depth: bool, with_answers: bool, with_solutions: bool, with_prompt: bool) -> pa.Schema:
    columns = [
        ("id", "string", True),
        ("depth", "string", with_depth),
        ("board", "string", True),
        ("expected", "int64", with_answers),
        ("expected_moves", "string", with_solutions),
        ("length", "int64", with_solutions),
        ("prompt", "string", with_prompt),
    ]
    return pa.schema([(name, kind) for name, kind, is_wanted in columns if is_wanted])


def tables(batches: Iterable[pa.Table], schema: pa.Schema, depth: str, id_prefix: str) -> Iterator[pa.Table]:
    ids = (f"{id_prefix}{number}" for number in itertools.count(1))
    for batch in batches:
        columns = dict(zip(batch.column_names, batch.columns))
        columns["id"] = list(itertools.islice(ids, len(batch)))
        columns["depth"] = [depth] * len(batch)
        if "prompt" in schema.names:
            columns["prompt"] = [_prompt(board, depth) for board in batch["board"].to_pylist()]
        yield pa.table(columns, schema)


def tests(tables: Iterable[pa.Table]) -> Iterator[tuple[str, Board, int]]:
    for table in tables:
        for row in table.to_pylist():
            yield row["id"], [list(map(int, line.split())) for line in row["board"].split("/")], row["expected"]


def _prompt(board: str, depth: str) -> str:
    limit = "any number of moves" if depth == "inf" else f"at most {depth} {'move' if depth == '1' else 'moves'}"
    return _PROMPT.format(rows=board.strip("[]").replace("/", "\n"), limit=limit)
