"""The rows that a summary lists. Solvers take turns, so that one bad solver can't fill a list."""

import re
from collections.abc import Iterable
from itertools import zip_longest
from typing import TypeVar

from batch2048.analysis.document import Case, Cases
from batch2048.analysis.document.wording import duration, short
from batch2048.analysis.drawing import describe_moves
from batch2048.analysis.summary.figures import Figures
from batch2048.solvers.external.verdicts import NOT_COMPILED
from batch2048.tally import LISTED, SLOWEST
from batch2048.tally.pairs import BOARD_KEY
from batch2048.tally.rows import Row, smallness

Item = TypeVar("Item")

_PER_SOLVER = 3  # rows that are not ok, where there are several solvers
_MOST_LISTED = 100
_DETAIL_LINES = 12
_TRUTH_SECONDS = 10.0  # to find the moves for all the listed boards
_PYTHON_FRAME = re.compile(r'(?m)^ +File ".*", line \d+')


def problem_rows(figures: Figures) -> list[Row]:
    """An invalid record is listed once, and so is an error that one of several solvers makes again and again."""
    lists, seen = [], set()
    for solver, own in figures.solvers.items():
        rows = []
        for row in _in_turns(own.problems[status] for status in sorted(own.problems)):
            same = (row["id"], row["error"]) if row["status"] == "invalid" else (solver, row["status"], row["error"])
            if not figures.several or same not in seen:
                seen.add(same)
                rows.append(row | {"solver": solver})
        lists.append(rows[: _PER_SOLVER if figures.several else LISTED])
    return _in_turns(lists)[: _room(lists)]


def differing_boards(figures: Figures) -> list[list[Row]]:
    """The rows of each board, smallest board first. Each wrong solver's own smallest is among them."""
    lists = [[row | {"solver": solver} for row in own.wrong] for solver, own in figures.solvers.items()]
    if pairs := figures.tally.pairs:
        lists += [[row | {"solver": figures.labels[solver]}] for said in pairs.contradictions for solver, row in said]
    boards: dict[tuple[str, ...], list[Row]] = {}
    for row in _in_turns(lists):
        boards.setdefault(_board_key(row), []).append(row)
    smallest_of_each = {_board_key(rows[0]) for rows in lists if rows}
    chosen = list(boards.values())[: min(max(LISTED, len(smallest_of_each)), _MOST_LISTED)]
    return sorted(chosen, key=lambda rows: (smallness(rows[0]), rows[0]["expected"] or 0))


def slowest_rows(figures: Figures, enough_boards: bool) -> list[Row]:
    """Only those that stand out, or that take long in any case."""
    rows: list[Row] = []
    for solver, own in figures.solvers.items():
        least = min(2 * figures.percentile(solver, 0.5), 1) if enough_boards else 1
        rows += [row | {"solver": solver} for row in own.slowest if row["seconds"] >= least]
    return sorted(rows, key=lambda row: -row["seconds"])[:SLOWEST] if figures.tally.rows > 1 else []


def problems(figures: Figures, rows: list[Row]) -> Cases:
    cases = []
    for row in rows:
        cause, detail = _cause_first(row["error"] or f"best so far {row['max_tile']}, at most {row['upper_bound']}")
        who = f"{short(row['solver'])}, " if figures.several and row["status"] != "invalid" else ""
        if cause.startswith(NOT_COMPILED):  # no board is to blame
            row = row | {"board": None}
        cases.append(_case(row, f"{who}{row['status']}: {cause}", detail))
    total = int(figures.tally.rows - figures.overall["ok"])
    return Cases("Rows that are not ok" + (f" ({len(cases)} of {total:,})" if total > len(cases) else ""), cases)


def differences(figures: Figures, boards: list[list[Row]]) -> Cases:
    cases = []
    for rows in boards:
        said = ", ".join(dict.fromkeys(f"{short(row['solver'])} says {row['max_tile']}" for row in rows))
        cases.append(_case(rows[0], f"{short(said, 1000)}; {_truth(rows[0], _TRUTH_SECONDS / len(boards))}"))
    total = int(figures.overall["wrong"]) + (figures.tally.pairs.contradicting_rows if figures.tally.pairs else 0)
    return Cases(f"Answers that differ ({total:,}), smallest board first", cases, spell_boards=True)


def slowest(figures: Figures, rows: list[Row]) -> Cases:
    def story(row: Row) -> str:
        return duration(row["seconds"]) + (f", {short(row['solver'])}" if figures.several else "")

    return Cases("Slowest", [_case(row, story(row)) for row in rows])


def _in_turns(lists: Iterable[list[Item]]) -> list[Item]:
    return [item for turn in zip_longest(*lists) for item in turn if item is not None]


def _room(lists: list[list[Row]]) -> int:
    return min(max(LISTED, sum(map(bool, lists))), _MOST_LISTED)


def _board_key(row: Row) -> tuple[str, ...]:
    return tuple(row[name] for name in BOARD_KEY)


def _cause_first(error: str) -> tuple[str, str]:
    """The line that says most, and the others. In a Python traceback it is the last."""
    first, *rest = error.strip().splitlines() or [""]
    if _PYTHON_FRAME.search(error) and rest and rest[-1].strip() not in first:
        first, rest = rest[-1].strip(), [first, *rest[:-1]]
    return short(first, 500), "\n".join(short(line, 200) for line in rest[:_DETAIL_LINES])


def _truth(row: Row, time_limit: float) -> str:
    if row["expected"] is None:
        return "the true answer is not known"
    expected = f"expected {row['expected']}"
    if row["moves"] is not None:  # a built-in solver's own solution
        return f"{expected}; the row's own answer comes {describe_moves(short(row['moves'], 1000))}"

    from batch2048.analysis.solutions import row_board, true_solution  # loads the search

    try:
        solution = true_solution(row_board(row["board"], row["depth"], row["size"]), time_limit)
    except ValueError:
        solution = None
    if solution is None:
        return expected
    truth = f"the true answer is {solution[0]}, {describe_moves(solution[1])}"
    return truth if solution[0] == row["expected"] else f"{expected}, but {truth}"


def _case(row: Row, story: str, detail: str = "") -> Case:
    return Case(short(row["id"], 80), row["depth"] or "", row["board"] or "", story, detail)
