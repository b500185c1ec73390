"""What happened on a board that a summary lists, in words."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from batch2048.board.boards import Boards
from batch2048.board.values.notation import ANY_SHAPE, parse_depth
from batch2048.reports.document import Case
from batch2048.reports.document.wording import short
from batch2048.reports.drawing import describe_moves
from batch2048.reports.tables import Record
from batch2048.solvers.users.verdicts import STANDARD_ERROR

TRUTH_SECONDS = 5.0  # to find the moves for all the boards of a list

_DETAIL_LINES = 12
_START_OF_TRACEBACK = STANDARD_ERROR + "Traceback (most recent call last):"
_PYTHON_FRAME = re.compile(r'(?m)^ +File ".*", line \d+')


class Cause(NamedTuple):
    """What a hunt found out about a solver that failed."""

    key: str  # both texts may be empty
    sentence: str
    row: Record  # on the smallest board that it found

    def story(self) -> str:
        return f"{self.sentence} [{self.key}]" if self.key else self.sentence


def case_of_board(rows: list[Record], several: bool, time_limit: float) -> Case:
    """Solvers that failed alike are named together. `several` says whether the run has more than one."""
    first = rows[0]
    answered = [row for row in rows if row["status"] == "ok"]
    stories = [f"{_who_says_what(answered)}; {_truth(answered[-1], time_limit)}"] if answered else []
    faults: dict[str, list[str]] = defaultdict(list)
    detail: list[str] = []
    for row in rows:
        if row["status"] == "ok":
            continue
        cause, *more = _cause_first(row)
        detail = detail or more
        named = faults[f"{row['status']}: {cause}"]
        if several and row["status"] != "invalid" and not row["uncompiled"]:
            named.append(row["solver"])
    stories += [", ".join([*solvers, fault]) for fault, solvers in faults.items()]
    if first["uncompiled"]:
        return Case(first["solver"], None, None, stories, detail)
    return Case(first["id"], first["depth"], first["board"], stories, detail)


def case_of_solver(failure: Record, failed_boards: str, cause: Cause | None, time_limit: float) -> Case:
    """Where a solver failed and why, with its smallest failure among the boards, or the one that a hunt found."""
    row = cause.row if cause else failure
    if row["status"] == "ok":
        outcome, detail = f"it says {row['max_tile']}; {_truth(row, time_limit)}", []
    else:
        outcome, *detail = _cause_first(row)
        outcome = outcome.removesuffix(_START_OF_TRACEBACK)
    if failure["uncompiled"]:
        return Case(row["solver"], None, None, [outcome], detail, gist=outcome)
    stories = [failed_boards]
    gist = outcome
    if cause and cause.sentence:
        gist = cause.sentence
        stories.append(f"likely cause: {cause.story()}")
    where = f"on {short(failure['id'], 80)}"
    if row["board"] != failure["board"]:
        where += ", shrunk to this board"
    return Case(row["solver"], row["depth"], row["board"], [*stories, f"{where}: {outcome}"], detail, gist)


def board_in(row: Record) -> Boards:
    """Raises ValueError if the row holds none."""
    from batch2048.board.values.board_text import one_board  # loads compiled code

    return one_board(row["board"] or "", parse_depth(row["depth"] or ""), ANY_SHAPE, row["size"] or 0)


def _who_says_what(rows: list[Record]) -> str:
    solvers_of = defaultdict(list)
    for row in rows:
        solvers_of[row["max_tile"]].append(row["solver"])
    return ", ".join(f"{', '.join(who)} {'say' if who[1:] else 'says'} {tile}" for tile, who in solvers_of.items())


def _cause_first(row: Record) -> list[str]:
    """The lines of its error, and first the one that says most. In a Python traceback that is the last."""
    error = row["error"] or "best so far {max_tile}, at most {upper_bound}".format_map(row)
    lines = error.strip().expandtabs(4).splitlines() or [""]
    if _PYTHON_FRAME.search(error) and lines[-1].strip() not in lines[0]:
        lines.insert(0, lines.pop().strip())
    return [short(line, 500) for line in lines[: 1 + _DETAIL_LINES]]


def _truth(row: Record, time_limit: float) -> str:
    """Of a row that is ok. It has an error only where a comparison could not go by `expected`."""
    if row["expected"] is None:
        return row["error"] or "the true answer is not known"
    expected = f"expected {row['expected']}"
    if row["moves"] is not None and not row["error"]:  # a built-in solver's own solution
        return f"{expected}; the row's own answer comes {describe_moves(row['moves'])}"

    from batch2048.reports.solutions import fewest_moves_to, true_solution  # loads the search

    with suppress(ValueError):
        board = board_in(row)
        if row["error"]:
            depth = fewest_moves_to(row["expected"], board, time_limit)
            return row["error"] + ("" if depth is None else f"; depth {depth} would give {row['expected']}")
        if solution := true_solution(board, time_limit):
            tile, moves = solution
            truth = f"the true answer is {tile}, {describe_moves(moves)}"
            return truth if tile == row["expected"] else f"{expected}, but {truth}"
    return row["error"] or expected
