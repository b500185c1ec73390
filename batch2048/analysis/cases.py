"""The rows that a summary lists. Solvers take turns, so that one bad solver can't fill a list."""

import re
from contextlib import suppress

import pandas as pd

from batch2048.analysis.document import Case, Cases
from batch2048.analysis.document.wording import duration, short
from batch2048.analysis.drawing import describe_moves
from batch2048.analysis.figures import Figures
from batch2048.analysis.tables import Record, records
from batch2048.results.columns import result_schema, to_pandas
from batch2048.solvers.external.verdicts import NOT_COMPILED
from batch2048.tally import SLOWEST
from batch2048.tally.rows import BOARD_KEY, LISTED

_NOTHING = to_pandas(result_schema().empty_table()), Cases("", [])
_PER_SOLVER = 3  # rows that are not ok, where there are several solvers
_MOST_LISTED = 100
_DETAIL_LINES = 12
_TRUTH_SECONDS = 10.0  # to find the moves for all the listed boards
_PYTHON_FRAME = re.compile(r'(?m)^ +File ".*", line \d+')


def problems(figures: Figures) -> tuple[pd.DataFrame, Cases]:
    """An invalid record is listed once, and so is an error that one of several solvers makes again and again."""
    if not figures.tally.problems.parts:
        return _NOTHING
    rows = figures.tally.problems.frame().sort_values("status", kind="stable")
    rows = figures.named(_in_turns(rows, ["solver", "status"]))
    if figures.several:
        blamed = rows["solver"].mask(rows["status"] == "invalid", rows["id"])
        rows = rows[~rows.assign(solver=blamed).duplicated(["solver", "status", "error"])]
        rows = _in_turns(rows.groupby("solver").head(_PER_SOLVER), ["solver"])
    rows = rows.head(_room(rows["solver"].nunique()))

    cases = []
    for row in records(rows):
        cause, detail = _cause_first(row["error"] or f"best so far {row['max_tile']}, at most {row['upper_bound']}")
        who = f"{short(row['solver'])}, " if figures.several and row["status"] != "invalid" else ""
        if cause.startswith(NOT_COMPILED):  # no board is to blame
            row["board"] = None
        cases.append(_case(row, f"{who}{row['status']}: {cause}", detail))
    total = int(figures.overall["rows"] - figures.overall["ok"])
    share = f" ({len(cases)} of {total:,})" if total > len(cases) else ""
    return rows, Cases(f"Rows that are not ok{share}", cases)


def differences(figures: Figures) -> tuple[pd.DataFrame, Cases]:
    """Smallest board first. Each wrong solver's own smallest is among them."""
    pairs = figures.tally.pairs
    total = int(figures.overall["wrong"]) + pairs.disputed_rows
    if not total:
        return _NOTHING

    # Each solver's wrong rows are a list, and each disputed row is one, so that its board comes whole.
    lists = []
    if figures.overall["wrong"]:
        lists.append(figures.named(figures.tally.wrong.frame()).assign(dispute=-1))
    if pairs.disputed_rows:
        disputed = pairs.disputed.frame()
        disputed = figures.named(disputed.assign(dispute=_board_numbers(disputed)))
        lists.append(disputed[disputed["dispute"] < LISTED].sort_values("dispute", kind="stable"))
    rows = _in_turns(pd.concat(lists), ["solver", "dispute"])
    rows["turn"] = _board_numbers(rows)
    rows = rows[rows["turn"] < _room(rows.drop_duplicates(["solver", "dispute"])["turn"].nunique())]
    rows = rows.sort_values(["size", "tiles", "expected", "turn"], na_position="first")

    cases = []
    boards = [records(board) for _, board in rows.groupby("turn", sort=False)]
    for board in boards:
        said = ", ".join(dict.fromkeys(f"{short(row['solver'])} says {row['max_tile']}" for row in board))
        cases.append(_case(board[0], f"{short(said, 1000)}; {_truth(board[0], _TRUTH_SECONDS / len(boards))}"))
    return rows, Cases(f"Answers that differ ({total:,}), smallest board first", cases, spell_boards=True)


def slowest(figures: Figures, enough_boards: bool) -> tuple[pd.DataFrame, Cases]:
    """Only those that stand out, or that take long in any case."""
    if not figures.tally.slowest.parts or figures.overall["rows"] == 1:
        return _NOTHING
    rows = figures.named(figures.tally.slowest.frame())
    medians = dict(zip(figures.names, figures.solvers["p50_seconds"]))
    least = [min(2 * medians[solver], 1) if enough_boards else 1 for solver in rows["solver"]]
    rows = rows[rows["seconds"] >= least].sort_values("seconds", ascending=False, kind="stable").head(SLOWEST)

    cases = []
    for row in records(rows):
        who = f", {short(row['solver'])}" if figures.several else ""
        cases.append(_case(row, duration(row["seconds"]) + who))
    return rows, Cases("Slowest", cases)


def _in_turns(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The first row of each group, then the second of each, and so on."""
    return rows.iloc[rows.groupby(keys).cumcount().argsort(kind="stable")].reset_index(drop=True)


def _board_numbers(rows: pd.DataFrame) -> pd.Series:
    return rows.groupby(BOARD_KEY, sort=False, dropna=False).ngroup()


def _room(needed: int) -> int:
    return min(max(LISTED, needed), _MOST_LISTED)


def _cause_first(error: str) -> tuple[str, str]:
    """The line that says most, and the others. In a Python traceback it is the last."""
    lines = error.strip().splitlines() or [""]
    if _PYTHON_FRAME.search(error) and lines[-1].strip() not in lines[0]:
        lines.insert(0, lines.pop().strip())
    return short(lines[0], 500), "\n".join(short(line, 200) for line in lines[1:][:_DETAIL_LINES])


def _truth(row: Record, time_limit: float) -> str:
    if row["expected"] is None:
        return "the true answer is not known"
    expected = f"expected {row['expected']}"
    if row["moves"] is not None:  # a built-in solver's own solution
        return f"{expected}; the row's own answer comes {describe_moves(short(row['moves'], 1000))}"

    from batch2048.analysis.solutions import row_board, true_solution  # loads the search

    with suppress(ValueError):  # the row holds no board
        if solution := true_solution(row_board(row["board"], row["depth"], row["size"]), time_limit):
            tile, moves = solution
            truth = f"the true answer is {tile}, {describe_moves(moves)}"
            return truth if tile == row["expected"] else f"{expected}, but {truth}"
    return expected


def _case(row: Record, story: str, detail: str = "") -> Case:
    return Case(short(row["id"], 80), row["depth"] or "", row["board"] or "", story, detail)
