"""The rows that a summary lists. Solvers take turns, so that one bad solver can't fill a list."""

import re
from collections import defaultdict
from contextlib import suppress

import pandas as pd

from batch2048.board.values.notation import ANY_SHAPE, parse_depth
from batch2048.reports.document import Case, Cases, Only
from batch2048.reports.document.wording import duration, short
from batch2048.reports.drawing import describe_moves
from batch2048.reports.figures import Figures
from batch2048.reports.tables import Record, records
from batch2048.reports.tally import SLOWEST, slowest_of_each
from batch2048.reports.tally.rows import LISTED, board_numbers, smallest_first
from batch2048.solvers.users.verdicts import NOT_COMPILED, verdict_of

Listed = tuple[dict[str, pd.DataFrame], list[Cases]]  # the rows by their names in the JSON, and for people

_PER_SOLVER = 3  # rows that are not ok, where there are several solvers
_MOST_LISTED = 100
_DETAIL_LINES = 12
_TRUTH_SECONDS = 5.0  # to find the moves for all the boards of a list
_PYTHON_FRAME = re.compile(r'(?m)^ +File ".*", line \d+')


def failures(figures: Figures) -> Listed:
    """The rows that are not ok, and those with a wrong or disputed answer."""
    tally = figures.tally
    frames = [figures.named(pile) for pile in (tally.failures, tally.pairs.disputed) if pile.parts]
    if not frames:
        return {}, []
    # A case is a board, or else a source that doesn't compile, for which no board is to blame.
    rows = pd.concat(frames, ignore_index=True)
    uncompiled = rows["uncompiled"] = rows["error"].str.startswith(NOT_COMPILED, na=False)
    rows["case"] = board_numbers(rows).astype(object).mask(uncompiled, rows["solver"])
    is_ok = rows["status"] == "ok"
    problems = _problems(rows[~is_ok], figures.several)
    differences = _differences(rows[is_ok])

    def cases(title: str, rows: pd.DataFrame, spell_boards: bool, only: Only) -> Cases:
        groups = rows.drop_duplicates(["case", "solver"]).groupby("case", sort=False)
        told = [_failure(records(case), figures, _TRUTH_SECONDS / len(groups)) for _, case in groups]
        return Cases(title, told, spell_boards, only=only)

    parts = []
    listed = pd.concat([problems, differences])
    if tally.keeps_verdicts:  # each solver's one failure of each kind is enough
        listed = listed.drop_duplicates(["solver", "status"])
    else:
        not_ok = figures.overall["rows"] - figures.overall["ok"]
        share = f" ({len(problems)} of {not_ok:,.0f})" if not_ok > len(problems) else ""
        differing = figures.overall["wrong"] + tally.pairs.disputed_rows
        only: Only = "text" if figures.several else None
        parts = [
            cases("Rows that are not ok" + share, problems, False, only),
            cases(f"Answers that differ ({differing:,}), smallest board first", differences, True, only),
        ]
    if tally.keeps_verdicts or figures.several:
        joined = smallest_first(rows[rows["case"].isin(listed["case"])])
        joined = joined.sort_values("uncompiled", ascending=False, kind="stable")
        parts.append(cases("Failures, smallest board first", joined, True, "page" if parts else None))
    return {"problems": problems, "differences": differences}, parts


def slowest(figures: Figures, earlier: list[Cases]) -> Listed:
    """Only those that stand out, or that take long in any case. A board is not drawn a second time."""
    if not figures.tally.slowest.parts or figures.overall["rows"] == 1:
        return {}, []
    rows = figures.named(figures.tally.slowest)
    medians = rows["solver"].map(figures.solvers["p50_seconds"])
    least = (2 * medians).clip(upper=1) if figures.enough_boards else 1
    rows = slowest_of_each(rows[rows["seconds"] >= least]).head(SLOWEST)

    drawn = {case.board for part in earlier for case in part.content}
    cases = []
    for row in records(rows):
        story = duration(row["seconds"]) + (", " + row["solver"] if figures.several else "")
        cases.append(Case(row["id"], row["depth"], None if row["board"] in drawn else row["board"], [story]))
        drawn.add(row["board"])
    return {"slowest": rows}, [Cases("Slowest", cases)]


def _problems(rows: pd.DataFrame, several: bool) -> pd.DataFrame:
    """An invalid record is listed once, and so is an error that one of several solvers makes again and again."""
    rows = _in_turns(rows.sort_values("status", kind="stable"), "solver", "status")
    if several:
        blamed = rows["solver"].mask(rows["status"] == "invalid", rows["id"])
        rows = rows[~rows.assign(solver=blamed).duplicated(["solver", "status", "error"])]
        rows = _in_turns(rows.groupby("solver").head(_PER_SOLVER), "solver")
    return rows.head(_room(rows["solver"]))


def _differences(rows: pd.DataFrame) -> pd.DataFrame:
    """Smallest board first. Each wrong solver's own smallest is among them."""
    rows = smallest_first(rows)
    room = _room(rows.drop_duplicates("solver")["case"])
    return rows[rows["case"].isin(_in_turns(rows, "solver")["case"].unique()[:room])]


def _in_turns(rows: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """The first row of each group, then the second of each, and so on."""
    return rows.iloc[rows.groupby(list(keys)).cumcount().argsort(kind="stable")]


def _room(needed: pd.Series) -> int:
    return min(max(LISTED, needed.nunique()), _MOST_LISTED)


def _failure(rows: list[Record], figures: Figures, time_limit: float) -> Case:
    """Of one case. Solvers that failed alike are named together."""
    judging = figures.tally.keeps_verdicts
    first = rows[0]
    answers = defaultdict(list)
    faults: dict[str, list[str]] = defaultdict(list)
    detail: list[str] = []
    for row in rows:
        status, solver = row["status"], row["solver"]
        if status == "ok":
            answers[row["max_tile"]].append(solver)
            answered = row
            continue
        cause, *more = _cause_first(row["error"] or "best so far {max_tile}, at most {upper_bound}".format_map(row))
        detail = detail or more
        verdict = judging and verdict_of(status, row["error"], None)
        named = faults[f"{verdict or status}: {cause}"]
        if figures.several and status != "invalid" and not row["uncompiled"]:
            named.append(solver)
    stories = [", ".join([*solvers, fault]) for fault, solvers in faults.items()]
    if answers:
        said = ", ".join(f"{', '.join(who)} {'say' if who[1:] else 'says'} {tile}" for tile, who in answers.items())
        stories.insert(0, f"{'WA: ' if judging and first['expected'] else ''}{said}; {_truth(answered, time_limit)}")
    if first["uncompiled"]:
        return Case(first["solver"], None, None, stories, detail)
    return Case(first["id"], first["depth"], first["board"], stories, detail)


def _cause_first(error: str) -> list[str]:
    """Its lines, and first the one that says most. In a Python traceback that is the last."""
    lines = error.strip().expandtabs(4).splitlines() or [""]
    if _PYTHON_FRAME.search(error) and lines[-1].strip() not in lines[0]:
        lines.insert(0, lines.pop().strip())
    return [short(line, 500) for line in lines[: 1 + _DETAIL_LINES]]


def _truth(row: Record, time_limit: float) -> str:
    if row["expected"] is None:
        return "the true answer is not known"
    expected = f"expected {row['expected']}"
    if row["moves"] is not None:  # a built-in solver's own solution
        return f"{expected}; the row's own answer comes {describe_moves(row['moves'])}"

    from batch2048.board.values.board_text import one_board
    from batch2048.reports.solutions import true_solution  # loads the search

    with suppress(ValueError):  # the row holds no board
        board = one_board(row["board"] or "", parse_depth(row["depth"] or ""), ANY_SHAPE, row["size"] or 0)
        if solution := true_solution(board, time_limit):
            tile, moves = solution
            truth = f"the true answer is {tile}, {describe_moves(moves)}"
            return truth if tile == row["expected"] else f"{expected}, but {truth}"
    return expected
