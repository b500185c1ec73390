"""The Python API. Import its names from `batch2048` itself."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from batch2048 import rules
from batch2048.formats import results
from batch2048.formats.board_text import one_board
from batch2048.formats.dataset import Dataset
from batch2048.formats.memory import text_of
from batch2048.formats.notation import parse_depth
from batch2048.formats.sheet import Reading
from batch2048.formats.sources import FileSource, MemorySource
from batch2048.runner.options import Options
from batch2048.runner.progress import progress_bar
from batch2048.runner.run import Run
from batch2048.solvers.built_in import FAST
from batch2048.solvers.interface import OK
from batch2048.solvers.on_the_spot import solve_now

if TYPE_CHECKING:
    import pandas as pd

BoardLike = Iterable[Iterable[int]] | str
BoardsLike = str | os.PathLike[str] | Iterable[Any]


@dataclass(frozen=True)
class Solution:
    """The largest reachable tile, and the shortest moves that make it, such as "LUL"."""

    max_tile: int
    moves: str


def move(board: BoardLike, direction: str) -> list[list[int]]:
    """Returns the board after one move: "L", "R", "U" or "D". The given board is not changed.

    Raises ValueError for anything but a square board of up to 32 × 32 zeros and powers of two.
    """
    return rules.move(one_board(text_of(board) or "", 0, rules.MAX_ANSWER).as_list(0), direction)


def solve(board: BoardLike, depth: float | None = rules.DEFAULT_DEPTH) -> Solution:
    """Returns the largest tile reachable in at most `depth` moves (0 to 1000, or `math.inf`).

    Among the shortest solutions, `moves` is the first in the order L < R < U < D. The search runs
    in this process, and Ctrl-C stops it. For a time limit or another solver, use `solve_many`.
    Raises ValueError for a bad board or depth.
    """
    depth = rules.DEFAULT_DEPTH if depth is None else parse_depth(str(depth))
    outcome = solve_now(FAST, one_board(text_of(board) or "", depth))
    if outcome["status"][0] != OK:
        raise RuntimeError(f"the search gave up after {outcome['searched'][0]} moves")
    return Solution(int(outcome["tile"][0]), outcome["moves"][0])


def solve_many(
    boards: BoardsLike,
    depth: float | None = None,
    *,
    solver: str = "fast",
    jobs: int | None = None,
    split: str = "auto",
    per_move: bool = False,
    time_limit: float | None = None,
    keep: str | Sequence[str] = (),
    retry: str | Sequence[str] = (),
    scheduler: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    log2: bool = False,
    board_columns: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Solves a dataset, and returns one row of the result columns for each board, in input order.

    `boards` is a path, a DataFrame, a (count, N, N) array, or an iterable of boards or of dicts
    with a "board". The options are those of `batch2048 solve`; `depth=None` means each record's
    own, else 5. Unless `quiet`, a progress bar is shown when standard error is a terminal.

    A record that is no board becomes an `invalid` row. Bad options and inputs that can't be
    understood raise ValueError; a file that can't be opened raises OSError.
    """
    options = Options([solver], jobs, split, per_move, time_limit, scheduler, _listed(retry))
    return _frame(boards, depth, keep, Reading(format, encoding, log2, board_columns), options, quiet)


def compare(
    boards: BoardsLike,
    solvers: Sequence[str],
    *,
    depth: float | None = None,
    repeat: int = 1,
    jobs: int | None = None,
    split: str = "auto",
    per_move: bool = False,
    time_limit: float | None = None,
    keep: str | Sequence[str] = (),
    scheduler: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    log2: bool = False,
    board_columns: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Runs several solvers on the same boards, and returns one row for each board and solver.

    Each of `solvers` is written as for `--solver`. Where the input has no `expected`, that column
    holds a built-in solver's answer, and `correct` is judged by it. The rest is as in `solve_many`.
    """
    options = Options(_listed(solvers), jobs, split, per_move, time_limit, scheduler, comparing=True, repeat=repeat)
    return _frame(boards, depth, keep, Reading(format, encoding, log2, board_columns), options, quiet)


def read_results(path: str | os.PathLike[str], *, encoding: str | None = None) -> "pd.DataFrame":
    """Reads a result file of any format. Ids stay text, and integers stay integers beside empty cells.

    Raises ValueError if the file holds no results, or a cell that its column can't hold.
    """
    return results.to_frame(results.read_tables(path, encoding))


def _frame(
    boards: Any, depth: float | None, keep: str | Sequence[str], reading: Reading, options: Options, quiet: bool
) -> "pd.DataFrame":
    source = FileSource(boards) if isinstance(boards, str | os.PathLike) else MemorySource(boards)
    depth = None if depth is None else parse_depth(str(depth))
    run = Run(Dataset([source], reading, depth, _listed(keep), bool(options.retry)), options)
    with progress_bar(run, quiet) as tick, closing(run.tables(tick=tick)) as tables:
        return results.to_frame(tables, run.schema)


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())
