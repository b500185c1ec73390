"""The rows that a summary lists. Solvers take turns, so that one bad solver can't fill a list."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from batch2048.analysis.document import Case, Cases, Only
from batch2048.analysis.document.wording import count, duration, short
from batch2048.analysis.drawing import describe_moves
from batch2048.analysis.figures import Figures
from batch2048.analysis.tables import Record, records
from batch2048.results.columns import result_schema, to_pandas
from batch2048.solvers.external.verdicts import NOT_COMPILED, verdict_of
from batch2048.tally import SLOWEST
from batch2048.tally.rows import LISTED, board_numbers, smallest_first
from batch2048.values.notation import parse_depth
from batch2048.values.reading import ANY_SHAPE

_NO_ROWS = to_pandas(result_schema().empty_table())
_PER_SOLVER = 3  # rows that are not ok, where there are several solvers
_MOST_LISTED = 100
_DETAIL_LINES = 12
_TRUTH_SECONDS = 10.0  # to find the moves for all the listed boards
_PYTHON_FRAME = re.compile(r'(?m)^ +File ".*", line \d+')


class Failed(NamedTuple):
    problems: pd.DataFrame  # the listed rows that are not ok
    differences: pd.DataFrame  # and those with a wrong or disputed answer
    parts: list[Cases]


def failed(figures: Figures) -> Failed:
    tally = figures.tally
    frames = [pile.frame() for pile in (tally.failures, tally.pairs.disputed) if pile.parts]
    if not frames:
        return Failed(_NO_ROWS, _NO_ROWS, [])
    # A case is a board, or else a source that doesn't compile, for which no board is to blame.
    rows = figures.named(pd.concat(frames, ignore_index=True))
    rows["uncompiled"] = rows["error"].str.startswith(NOT_COMPILED, na=False)
    rows["case"] = board_numbers(rows).astype(object).mask(rows["uncompiled"], rows["solver"])
    problems = _problems(rows[rows["status"] != "ok"], figures.several)
    differences = _differences(rows[rows["status"] == "ok"])

    listed = pd.concat([problems, differences])
    if tally.keeps_verdicts:  # each solver's one failure of each kind is enough
        listed = listed.drop_duplicates(["solver", "status"])
    everybodys = smallest_first(rows[rows["case"].isin(listed["case"])])
    everybodys = everybodys.sort_values("uncompiled", ascending=False, kind="stable")
    wrong = records(everybodys[everybodys["status"] == "ok"].drop_duplicates("case"))
    truths = {row["case"]: _truth(row, _TRUTH_SECONDS / len(wrong)) for row in wrong}

    def cases(rows: pd.DataFrame) -> list[Case]:
        return [_failure(records(case), figures, truths.get(key)) for key, case in rows.groupby("case", sort=False)]

    parts = []
    if not tally.keeps_verdicts:
        not_ok = figures.overall["rows"] - figures.overall["ok"]
        share = f" ({len(problems)} of {count(not_ok)})" if not_ok > len(problems) else ""
        differing = count(figures.overall["wrong"] + tally.pairs.disputed_rows)
        only: Only = "text" if figures.several else None
        parts = [
            Cases(f"Rows that are not ok{share}", cases(problems), only=only),
            Cases(f"Answers that differ ({differing}), smallest board first", cases(differences), True, only=only),
        ]
    if tally.keeps_verdicts or figures.several:
        parts.append(Cases("Failures, smallest board first", cases(everybodys), True, only="page" if parts else None))
    return Failed(problems, differences, parts)


def _failure(rows: list[Record], figures: Figures, truth: str | None) -> Case:
    """Of one case. Solvers that failed alike are named together."""
    judging = figures.tally.keeps_verdicts
    first = rows[0]
    answers: dict[int, dict[str, None]] = defaultdict(dict)
    faults: dict[str, dict[str, None]] = defaultdict(dict)
    detail = ""
    for row in rows:
        status = row["status"]
        solver = {short(row["solver"]): None}
        if status == "ok":
            answers[row["max_tile"]] |= solver
            continue
        cause, more = _cause_first(row["error"] or f"best so far {row['max_tile']}, at most {row['upper_bound']}")
        detail = detail or more
        verdict = judging and verdict_of(status, row["error"], None)
        is_named = figures.several and status != "invalid" and not row["uncompiled"]
        faults[f"{verdict or status}: {cause}"] |= solver if is_named else {}
    stories = [", ".join([*solvers, fault]) for fault, solvers in faults.items()]
    if first["uncompiled"]:
        return Case(short(first["solver"]), "", "", stories[0], detail)
    if answers:
        said = ", ".join(f"{', '.join(who)} say{'s' * (len(who) == 1)} {tile}" for tile, who in answers.items())
        prefix = "WA: " if judging and first["expected"] is not None else ""
        stories.insert(0, f"{prefix}{said}; {truth}")
    return _case(first, *stories, detail=detail)


def _problems(rows: pd.DataFrame, several: bool) -> pd.DataFrame:
    """An invalid record is listed once, and so is an error that one of several solvers makes again and again."""
    rows = _in_turns(rows.sort_values("status", kind="stable"), ["solver", "status"])
    if several:
        blamed = rows["solver"].mask(rows["status"] == "invalid", rows["id"])
        rows = rows[~rows.assign(solver=blamed).duplicated(["solver", "status", "error"])]
        rows = _in_turns(rows.groupby("solver").head(_PER_SOLVER), ["solver"])
    return rows.head(_room(rows["solver"].nunique()))


def _differences(rows: pd.DataFrame) -> pd.DataFrame:
    """Smallest board first. Each wrong solver's own smallest is among them."""
    rows = smallest_first(rows)
    needed = rows.drop_duplicates("solver")["case"].nunique()
    listed = _in_turns(rows, ["solver"])["case"].unique()[: _room(needed)]
    return rows[rows["case"].isin(listed)]


def slowest(figures: Figures, enough_boards: bool, earlier: list[Cases]) -> tuple[pd.DataFrame, Cases]:
    """Only those that stand out, or that take long in any case. A board is not drawn a second time."""
    if not figures.tally.slowest.parts or figures.overall["rows"] == 1:
        return _NO_ROWS, Cases("", [])
    rows = figures.named(figures.tally.slowest.frame())
    medians = rows["solver"].map(figures.solvers.set_index("solver")["p50_seconds"])
    least = (2 * medians).clip(upper=1) if enough_boards else 1
    rows = rows[rows["seconds"] >= least].sort_values("seconds", ascending=False, kind="stable").head(SLOWEST)

    drawn = {case.board for part in earlier for case in part.content}
    cases = []
    for row in records(rows):
        if row["board"] in drawn:
            row["board"] = None
        drawn.add(row["board"])
        who = f", {short(row['solver'])}" if figures.several else ""
        cases.append(_case(row, duration(row["seconds"]) + who))
    return rows, Cases("Slowest", cases)


def _in_turns(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The first row of each group, then the second of each, and so on."""
    return rows.iloc[rows.groupby(keys).cumcount().argsort(kind="stable")]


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

    from batch2048.analysis.solutions import true_solution  # loads the search
    from batch2048.values.board_text import one_board

    with suppress(ValueError):  # the row holds no board
        board = one_board(row["board"] or "", parse_depth(row["depth"] or ""), ANY_SHAPE, row["size"] or 0)
        if solution := true_solution(board, time_limit):
            tile, moves = solution
            truth = f"the true answer is {tile}, {describe_moves(moves)}"
            return truth if tile == row["expected"] else f"{expected}, but {truth}"
    return expected


def _case(row: Record, story: str, *more: str, detail: str = "") -> Case:
    return Case(short(row["id"], 80), row["depth"] or "", row["board"] or "", story, detail, more)
