"""A generated set, as tables and as a folder's tests."""

import itertools
import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

import pyarrow as pa

from batch2048.board.boards import Boards
from batch2048.board.rules import Board
from batch2048.board.values.notation import ANY_SHAPE
from batch2048.errors import UserError, each_notice_once
from batch2048.hunt.mistakes.standard import standard_set
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.layout.reading import BoardsLike, Reading
from batch2048.inputs.sources import sources_of
from batch2048.pool.in_order import in_order
from batch2048.puzzles import draw
from batch2048.puzzles.choose import chosen, solved, spelled
from batch2048.puzzles.symmetry import symmetry_keys
from batch2048.puzzles.wishes import Wishes
from batch2048.runner.progress import ProgressBar

_ROWS_AT_ONCE = 4096
_PROMPT = """\
This is a puzzle of the game 2048, in which no new tile ever appears.

A move is L (left), R (right), U (up) or D (down). It slides every tile as far as it can go in that direction. \
Two equal tiles that meet merge into one tile of their sum. A tile that a merge made does not merge again in the \
same move. Of three or more equal tiles in a line, those nearest to the side that they move toward merge first.

This is the board, row by row from the top. A 0 is an empty cell.

{}

You may play {}. Make the largest tile on the board as large as possible, with as few moves as possible. \
Which moves do you play?

End your reply with <answer>...</answer>, with the letters of your moves, in order, in the place of the dots. \
If no moves can make a larger tile than the board has, put nothing in their place."""


def schema(wishes: Wishes) -> pa.Schema:
    columns = [
        ("id", "string", True),
        ("depth", "string", wishes.answers or wishes.depth is not None),
        ("board", "string", True),
        ("expected", "int64", wishes.answers),
        ("expected_moves", "string", wishes.length),
        ("length", "int64", wishes.length),
        ("prompt", "string", wishes.prompt),
    ]
    return pa.schema((name, kind) for name, kind, is_wanted in columns if is_wanted)


def tables(wishes: Wishes, exclude: Iterable[BoardsLike]) -> Generator[pa.Table, None, None]:
    """The set, with no board of the datasets to `exclude`. Close the generator to end early."""
    ids = (f"{wishes.id_prefix}{number}" for number in itertools.count(1))
    limit = {1: "at most 1 move", math.inf: "any number of moves"}.get(wishes.moves, f"at most {wishes.moves} moves")
    with closing(_batches(wishes, _keys_of(exclude))) as batches:
        for batch in batches:
            columns = dict(zip(batch.column_names, batch.columns))
            columns["id"] = list(itertools.islice(ids, len(batch)))
            columns["depth"] = [str(wishes.moves)] * len(batch)
            if wishes.prompt:
                boards = batch["board"].to_pylist()
                columns["prompt"] = [_PROMPT.format(board.strip("[]").replace("/", "\n"), limit) for board in boards]
            yield pa.table(columns, schema(wishes))


def tests(tables: Iterable[pa.Table]) -> Iterator[tuple[str, Board, int]]:
    for table in tables:
        for row in table.to_pylist():
            yield row["id"], [list(map(int, line.split())) for line in row["board"].split("/")], row["expected"]


def _batches(wishes: Wishes, excluded: set[bytes]) -> Generator[pa.Table, None, None]:
    """The boards are `solved`, or at least `spelled`."""
    if wishes.tricky:
        yield solved(Boards.from_lists(standard_set(wishes.search_depth), wishes.search_depth))
    elif wishes.length or wishes.distinct or wishes.unique_first_move or excluded:
        with closing(ProgressBar(wishes.quiet)) as bar:
            puzzles = chosen(wishes, excluded, bar)
        yield from puzzles.to_batches(_ROWS_AT_ONCE)
    else:
        work, jobs = (solved, wishes.jobs) if wishes.answers else (spelled, 1)  # or workers would only copy boards
        with closing(ProgressBar(wishes.quiet)) as bar, closing(in_order(work, draw.batches(wishes), jobs)) as batches:
            for batch in batches:
                bar.advance(len(batch), wishes.count)
                yield batch


def _keys_of(datasets: Iterable[BoardsLike]) -> set[bytes]:
    """Of the boards to exclude. One that can't be read might be any board, so it is not passed over."""
    keys: set[bytes] = set()
    try:
        with each_notice_once(held=True):  # they name reading options
            for sources in map(sources_of, datasets):
                dataset = Dataset(sources, Reading(shape=ANY_SHAPE), keep=())
                for records in map(dataset.reader(None).read, dataset.blocks()):
                    for row, fault in sorted(records.faults.items()):
                        if not records.boards.sizes[row]:
                            raise UserError(fault)
                    keys.update(symmetry_keys(records.boards))
    except UserError as error:
        raise UserError(f"--exclude: {error} (for reading options, `solve` it, and exclude the results)") from None
    return keys
