"""A generated set, as tables and as a folder's tests."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Boards
from batch2048.board.values.notation import ANY_SHAPE
from batch2048.errors import UserError, each_notice_once, excerpt
from batch2048.hunt.mistakes.standard import standard_set
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.sources import sources_of
from batch2048.pool.in_order import in_order
from batch2048.puzzles import draw
from batch2048.puzzles.choose import chosen, in_turns, solved, unsolved
from batch2048.puzzles.excluded import Excluded
from batch2048.puzzles.wishes import ID_PREFIX, Wishes
from batch2048.results.columns import TEXT, WHOLE
from batch2048.results.contents import GENERATED, JUDGE_TEXT, Content
from batch2048.results.tests_folder import Test
from batch2048.runner.progress import ProgressBar

_CELLS_AT_ONCE = 2**18
_NOTHING = Content("nothing", lambda start: False)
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
    columns = [("id", TEXT)]
    if wishes.answers or wishes.depth is not None:
        columns.append(("depth", TEXT))
    columns.append(("board", TEXT))
    if wishes.answers:
        columns.append(("expected", WHOLE))
    if wishes.length:
        columns += [("expected_moves", TEXT), ("length", WHOLE)]
    if wishes.prompt:
        columns.append(("prompt", TEXT))
    return pa.schema(columns)


def tables(wishes: Wishes, excluded: Excluded) -> Generator[pa.Table, None, None]:
    """The set, with none of the `excluded` boards. Close the generator to end early."""
    count = 0
    with closing(_batches(wishes, excluded.keys(wishes.shape))) as batches:
        for batch in batches:
            columns = dict(zip(batch.column_names, batch.columns))
            columns["id"] = _ids(wishes.id_prefix, count, len(batch))
            columns["depth"] = pa.repeat(str(wishes.moves), len(batch))
            if wishes.prompt:
                columns["prompt"] = [_prompt(board, wishes.moves) for board in batch["board"].to_pylist()]
            yield pa.table(columns, schema(wishes))
            count += len(batch)


def tests(tables: Iterable[pa.Table]) -> Iterator[Test]:
    for table in tables:
        for row in table.to_pylist():
            board = [list(map(int, line.split())) for line in row["board"].split("/")]
            yield row["id"], board, row["expected"]


def replaceable(wishes: Wishes, format: str) -> Content:
    """What a new set may replace."""
    if format == "judge":
        return JUDGE_TEXT
    name = f"generated set whose ids start with {excerpt(wishes.id_prefix + '1')}"
    return _EarlierSet(name, GENERATED.starts_with, format, wishes.id_prefix)


@dataclass(frozen=True)
class _EarlierSet(Content):
    """A user's own table may have the same columns, so its ids must count up as those of a set do."""

    format: str
    id_prefix: str

    def is_in(self, file: Path) -> bool:
        return _NOTHING.is_in(file) or (super().is_in(file) and self._has_our_ids(file))

    def _has_our_ids(self, file: Path) -> bool:
        try:
            with each_notice_once(held=True):
                dataset = Dataset(sources_of(file, self.format), Reading(format=self.format, shape=ANY_SHAPE))
        except UserError:
            return False
        ids = dataset.first_sheet.named("id").to_pylist() if dataset.first_sheet else []
        return any(ids == _ids(prefix, 0, len(ids)).to_pylist() for prefix in (self.id_prefix, ID_PREFIX))


def _ids(prefix: str, before: int, count: int) -> pa.Array:
    numbers = pa.array(before + 1 + np.arange(count)).cast(TEXT)
    return pc.binary_join_element_wise(prefix, numbers, "")


def _prompt(board: str, depth: float) -> str:
    limit = {1: "at most 1 move", math.inf: "any number of moves"}.get(depth, f"at most {depth} moves")
    return _PROMPT.format(board.strip("[]").replace("/", "\n"), limit)


def _batches(wishes: Wishes, excluded: set[bytes]) -> Generator[pa.Table, None, None]:
    """The boards are `solved` if their answers are wanted."""
    if wishes.tricky:
        yield solved(Boards.from_lists(standard_set(wishes.search_depth), wishes.search_depth))
    elif wishes.length or wishes.distinct or wishes.unique_first_move or excluded:
        with closing(ProgressBar(wishes.quiet)) as bar:
            groups = chosen(wishes, excluded, bar)
        excluded.clear()  # it now holds the set's own keys too, and writing needs the room
        yield from in_turns(groups, _CELLS_AT_ONCE // max(wishes.size[1], 4) ** 2)
    else:
        work = solved if wishes.answers else unsolved
        jobs = wishes.jobs if wishes.answers else 1  # or workers would only copy boards
        with closing(ProgressBar(wishes.quiet)) as bar, closing(in_order(work, draw.batches(wishes), jobs)) as batches:
            for batch in batches:
                bar.advance(len(batch), wishes.count)
                yield batch
