"""The Python API. Import its names from `batch2048` itself."""

import _thread
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from batch2048.board import rules
from batch2048.board.boards import Boards, depth_number
from batch2048.board.values.board_text import one_board
from batch2048.board.values.notation import ALL_TILES, parse_depth, parse_shape, parse_target
from batch2048.board.values.python_objects import text_of
from batch2048.errors import Notices, UserError, each_notice_once, notice
from batch2048.inputs.layout.reading import BoardsLike, Reading, ShapeLike
from batch2048.puzzles.written_moves import read_moves
from batch2048.runner.options import Options
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.interface import OK
from batch2048.solvers.on_the_spot import solve_now

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from batch2048.runner.run import Run

_TILES = {rules.MAX_TILE >> shift for shift in range(64)}  # and 0

BoardLike = Iterable[Iterable[int]] | str
SolverLike = str | Callable[..., object]


@dataclass(frozen=True)
class Solution:
    """The largest reachable tile, and the moves that make it, such as "LUL"."""

    max_tile: int
    moves: str


def move(board: BoardLike, direction: str | Iterable[str], *, shape: ShapeLike = None) -> list[list[int]]:
    """Returns the board after a move, "L", "R", "U" or "D", or after several. The given board is not changed.

    Moves may be written as people do: "LURD", "left, up", arrows, or a list.

    Raises ValueError for anything but a board of up to 32 × 32 zeros and powers of two. It must be
    square, unless `shape` is "any" or its rows and columns, as in "3x4" or (3, 4).
    """
    if not _is_plain(board, shape):
        board = one_board(text_of(board) or "", 0, parse_shape(shape), largest=rules.MAX_ANSWER).as_list(0)
    return rules.replay(list(map(list, board)), read_moves(direction))[-1]  # type: ignore[arg-type]


def solve(
    board: BoardLike,
    depth: float | None = rules.DEFAULT_DEPTH,
    *,
    target: int | str | None = None,
    moves: str = "shortest",
    shape: ShapeLike = None,
) -> Solution:
    """Returns the largest tile reachable in at most `depth` moves (0 to 1000, or `math.inf`).

    Among the shortest solutions, `moves` is the first in the order L < R < U < D; with `moves="any"` it
    is whichever proves the tile soonest. The search goes no higher than `target`, a tile or "all".
    It runs in this process, and Ctrl-C stops it. For a time limit or another solver, use `solve_many`.
    Raises ValueError for a bad board or option.
    """
    any_moves = Options.checked("moves", moves) == "any"
    return solution_of(board_of(board, depth, target, shape), any_moves)


def solve_many(
    boards: BoardsLike,
    depth: float | None = None,
    *,
    solver: SolverLike = "fast",
    target: int | str | None = None,
    moves: str = "shortest",
    jobs: int | None = None,
    split: str = "auto",
    per_move: bool = False,
    first_moves: bool = False,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    keep: str | Sequence[str] = (),
    keep_all: bool = False,
    join: bool = False,
    retry: str | Sequence[str] = (),
    backend: str | None = None,
    scheduler: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    log2: bool = False,
    tiles: bool = False,
    board_columns: str | None = None,
    columns: Mapping[str, str] | None = None,
    shape: ShapeLike = None,
    hex: str | None = None,
    records: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Solves a dataset, and returns one row of the result columns for each board, in input order.

    `boards` is a path, a DataFrame, anything that offers an Arrow stream (Polars, DuckDB), a (count, N, N)
    array, or an iterable of boards or of dicts with a "board". The options are those of `batch2048 solve`;
    `depth=None` means each record's own, else 5. Unless `quiet`, a terminal gets a progress bar.

    The result has a fresh index. With `join=True` it is instead a copy of the given DataFrame, with its
    index, and the result columns beside it; one whose name is taken gets `result_` before it.

    A record that is no board becomes an `invalid` row. Bad options and inputs that can't be
    understood raise ValueError; a file that can't be opened raises OSError.
    """
    given = dict(locals())
    import pandas as pd

    index = boards.index if isinstance(boards, pd.DataFrame | pd.Series) else None
    if join and index is None:
        raise UserError("join=True needs the boards as a pandas DataFrame or Series")
    if index is not None and not join and not index.equals(pd.RangeIndex(len(index))):
        notice("the results have a fresh index, unlike these boards; to get both side by side, use join=True")
    frame = _frame(*_run(given, solvers=(solver,)))
    return _beside(boards, frame) if join else frame


def solve_batches(
    boards: BoardsLike,
    depth: float | None = None,
    *,
    solver: SolverLike = "fast",
    target: int | str | None = None,
    moves: str = "shortest",
    jobs: int | None = None,
    split: str = "auto",
    per_move: bool = False,
    first_moves: bool = False,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    keep: str | Sequence[str] = (),
    keep_all: bool = False,
    retry: str | Sequence[str] = (),
    backend: str | None = None,
    scheduler: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    log2: bool = False,
    tiles: bool = False,
    board_columns: str | None = None,
    columns: Mapping[str, str] | None = None,
    shape: ShapeLike = None,
    hex: str | None = None,
    records: str | None = None,
    quiet: bool = False,
) -> "pa.RecordBatchReader":
    """As `solve_many`, but returns a reader of the result rows, in input order and in flat memory.

    It works only as far ahead as it is read, and closing or dropping it ends the work. The columns have the
    types of a Parquet result file, so `depth` is text.
    """
    given = dict(locals())
    import pyarrow as pa

    run, said = _run(given, solvers=(solver,))

    def batches() -> Iterator[pa.RecordBatch]:
        with closing(run.tables()) as tables:
            while True:
                try:
                    with each_notice_once(said=said):  # anew each time, since any thread may read
                        table = next(tables, None)
                except KeyboardInterrupt:  # Arrow would turn it into an error of its own
                    _thread.interrupt_main()
                    raise
                if table is None:
                    return
                yield from table.to_batches()

    # Only a reader that came through Arrow's C interface lets go of its source when it is closed.
    return pa.RecordBatchReader.from_stream(pa.RecordBatchReader.from_batches(run.schema, batches()))


def compare(
    boards: BoardsLike,
    solvers: Sequence[SolverLike] | Mapping[str, SolverLike],
    *,
    depth: float | None = None,
    repeat: int = 1,
    moves: str = "shortest",
    jobs: int | None = None,
    split: str = "auto",
    per_move: bool = False,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    keep: str | Sequence[str] = (),
    keep_all: bool = False,
    by: str | Sequence[str] = (),
    backend: str | None = None,
    scheduler: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    log2: bool = False,
    tiles: bool = False,
    board_columns: str | None = None,
    columns: Mapping[str, str] | None = None,
    shape: ShapeLike = None,
    hex: str | None = None,
    records: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Runs several solvers on the same boards, and returns one row for each board and solver.

    Each of `solvers` is written as for `--solver`, or is a `function(board, depth)`; a dict gives them
    names. Where the input has no `expected`, that column holds a built-in solver's answer, and `correct`
    is judged by it. The input's columns in `by` are kept, for `report(rows, by=...)`. The rest is as in `solve_many`.
    """
    given = dict(locals())
    from batch2048.reports.tally.stored import columns_to_keep, names_in

    grouped_by = columns_to_keep(names_in(by), per_move, repeat, moves)
    kept = (*Options.checked("keep", keep or ()), *grouped_by)
    return _frame(*_run(given, keep=kept, comparing=True))


def read_results(path: str | os.PathLike[str], *, encoding: str | None = None) -> "pd.DataFrame":
    """Reads a result file of any format, or a folder of them. Ids stay text, and integers stay integers.

    Raises ValueError if the file holds no results, or a cell that its column can't hold.
    """
    from batch2048.inputs import result_files
    from batch2048.results.columns import to_frame

    with each_notice_once():
        return to_frame(result_files.read_tables(path, encoding))


def board_of(board: Any, depth: object, target: object = None, shape: ShapeLike = None) -> Boards:
    """One board, ready to solve. Raises ValueError for a bad board or option."""
    moves = rules.DEFAULT_DEPTH if depth is None else parse_depth(str(depth))
    if _is_plain(board, shape):
        size = len(board)
        codes = np.frombuffer(bytearray(map(int.bit_length, chain(*board))), np.uint8)
        boards = Boards(codes.reshape(1, size, size), np.array([size]), np.array([depth_number(moves)]))
    else:
        boards = one_board(text_of(board) or "", moves, parse_shape(shape))
    if target is None:
        return boards
    tile = parse_target(str(target))
    return boards.aiming_at(boards.tile_sums() if tile == ALL_TILES else np.array([tile]))


def solution_of(board: Boards, any_moves: bool = False) -> Solution:
    outcome = solve_now(FAST, board, any_moves=any_moves)
    if outcome["status"][0] != OK:
        raise RuntimeError(f"the search gave up after {outcome['searched'][0]} moves")
    return Solution(int(outcome["tile"][0]), outcome["moves"][0])


def _is_plain(board: Any, shape: ShapeLike) -> bool:
    """Square lists of tiles need no parser."""
    if shape is not None or type(board) is not list or not 0 < len(board) <= rules.MAX_SIZE:
        return False
    is_square = set(map(type, board)) == {list} and set(map(len, board)) == {len(board)}
    return is_square and set(map(type, chain(*board))) == {int} and _TILES.issuperset(chain(*board))


def _run(given: Mapping[str, Any], **checked: object) -> tuple["Run", Notices]:
    """From the arguments of a public function, by their names. Also returns the notices so far."""
    # Imported only here, since `move` and `solve` need no Arrow.
    from batch2048.inputs.dataset import Dataset
    from batch2048.inputs.sources import sources_of
    from batch2048.runner.run import Run

    reading = Reading.of(given)
    options = Options.of(given, **checked)
    with each_notice_once() as said:
        dataset = Dataset(sources_of(given["boards"], reading.format), reading, options.keep)
        return Run(dataset, options, quiet=options.quiet), said


def _frame(run: "Run", said: Notices) -> "pd.DataFrame":
    from batch2048.results.columns import to_frame

    with each_notice_once(said=said), closing(run.tables()) as tables:
        return to_frame(tables, run.schema)


def _beside(given: Any, results: "pd.DataFrame") -> "pd.DataFrame":
    joined = given.copy() if hasattr(given, "columns") else given.to_frame()
    for name, column in results.items():
        while name in joined.columns or name in joined.index.names:
            name = f"result_{name}"
        joined[name] = column.array  # by position, since an index may repeat itself
    return joined
