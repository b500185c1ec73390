"""The Python API. Import its names from `batch2048` itself."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from batch2048 import rules
from batch2048.errors import UserError, each_notice_once, notice
from batch2048.puzzles.written_moves import read_moves
from batch2048.runner.options import Options
from batch2048.solvers.built_in import FAST
from batch2048.solvers.interface import OK
from batch2048.solvers.on_the_spot import solve_now
from batch2048.values.board_text import one_board
from batch2048.values.notation import ALL_TILES, parse_depth, parse_target
from batch2048.values.python_objects import text_of
from batch2048.values.reading import BoardsLike, Reading, ShapeLike, parse_shape

if TYPE_CHECKING:
    import pandas as pd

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
    boards = one_board(text_of(board) or "", 0, parse_shape(shape), largest=rules.MAX_ANSWER)
    return rules.replay(boards.as_list(0), read_moves(direction))[-1]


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
    options = Options(depth=_depth(depth), target=_target(target), moves=moves)
    boards = one_board(
        text_of(board) or "", rules.DEFAULT_DEPTH if options.depth is None else options.depth, parse_shape(shape)
    )
    if options.target is not None:
        boards = boards.aiming_at(boards.tile_sums() if options.target == ALL_TILES else np.array([options.target]))
    outcome = solve_now(FAST, boards, any_moves=moves == "any")
    if outcome["status"][0] != OK:
        raise RuntimeError(f"the search gave up after {outcome['searched'][0]} moves")
    return Solution(int(outcome["tile"][0]), outcome["moves"][0])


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
    time_limit: float | None = None,
    memory_limit: float | None = None,
    keep: str | Sequence[str] = (),
    join: bool = False,
    retry: str | Sequence[str] = (),
    scheduler: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    log2: bool = False,
    board_columns: str | None = None,
    columns: Mapping[str, str] | None = None,
    shape: ShapeLike = None,
    hex: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Solves a dataset, and returns one row of the result columns for each board, in input order.

    `boards` is a path, a DataFrame, a (count, N, N) array, or an iterable of boards or of dicts
    with a "board". The options are those of `batch2048 solve`; `depth=None` means each record's
    own, else 5. Unless `quiet`, a progress bar is shown when standard error is a terminal.

    The result has a fresh index. With `join=True` it is instead a copy of the given DataFrame, with its
    index, and the result columns beside it; one whose name is taken gets `result_` before it.

    A record that is no board becomes an `invalid` row. Bad options and inputs that can't be
    understood raise ValueError; a file that can't be opened raises OSError.
    """
    index: Any = getattr(boards, "index", None) if hasattr(boards, "iloc") else None
    if join and index is None:
        raise UserError("join=True needs the boards as a DataFrame or a Series")
    if index is not None and not join and not np.array_equal(index.to_numpy(), np.arange(len(index))):
        notice("the results have a fresh index, unlike these boards; to get both side by side, use join=True")
    reading = Reading(format, encoding, log2, board_columns, columns or {}, shape, hex)
    options = Options(
        [solver], _depth(depth), _target(target), moves, per_move, time_limit, memory_limit, _listed(retry)
    )
    frame = _frame(boards, keep, reading, replace(options, jobs=jobs, split=split, scheduler=scheduler), quiet)
    return _beside(boards, frame) if join else frame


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
    by: str | Sequence[str] = (),
    scheduler: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    log2: bool = False,
    board_columns: str | None = None,
    columns: Mapping[str, str] | None = None,
    shape: ShapeLike = None,
    hex: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Runs several solvers on the same boards, and returns one row for each board and solver.

    Each of `solvers` is written as for `--solver`, or is a `function(board, depth)`; a dict gives them
    names. Where the input has no `expected`, that column holds a built-in solver's answer, and `correct`
    is judged by it. The input's columns in `by` are kept, for `report(rows, by=...)`. The rest is as in `solve_many`.
    """
    from batch2048.tally.stored import columns_to_keep

    specs = list(solvers.items()) if isinstance(solvers, Mapping) else _listed(solvers)
    reading = Reading(format, encoding, log2, board_columns, columns or {}, shape, hex)
    options = Options(
        specs, _depth(depth), None, moves, per_move, time_limit, memory_limit, comparing=True, repeat=repeat
    )
    keep = _listed(keep) + columns_to_keep(list(map(str, _listed(by))), per_move, repeat, moves)
    return _frame(boards, keep, reading, replace(options, jobs=jobs, split=split, scheduler=scheduler), quiet)


def read_results(path: str | os.PathLike[str], *, encoding: str | None = None) -> "pd.DataFrame":
    """Reads a result file of any format, or a folder of them. Ids stay text, and integers stay integers.

    Raises ValueError if the file holds no results, or a cell that its column can't hold.
    """
    from batch2048.inputs import result_files
    from batch2048.results.columns import to_frame

    with each_notice_once():
        return to_frame(result_files.read_tables(path, encoding))


def _frame(boards: Any, keep: str | Sequence[str], reading: Reading, options: Options, quiet: bool) -> "pd.DataFrame":
    # Imported only here, since `move` and `solve` need no Arrow.
    from batch2048.inputs.dataset import Dataset
    from batch2048.inputs.sources import sources_of
    from batch2048.results.columns import to_frame
    from batch2048.runner.run import Run

    kept = list(map(str, _listed(keep)))
    with each_notice_once():
        run = Run(Dataset(sources_of(boards, reading.format, kept), reading, kept), options, quiet=quiet)
        with closing(run.tables()) as tables:
            return to_frame(tables, run.schema)


def _beside(given: Any, results: "pd.DataFrame") -> "pd.DataFrame":
    joined = given.copy() if hasattr(given, "columns") else given.to_frame()
    for name, column in results.items():
        while name in joined.columns or name in joined.index.names:
            name = f"result_{name}"
        joined[name] = column.array  # by position, since an index may repeat itself
    return joined


def _depth(depth: object) -> float | None:
    return None if depth is None else parse_depth(str(depth))


def _target(target: object) -> int | None:
    return None if target is None else parse_target(str(target))


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str) or callable(given) else list(() if given is None else given)
