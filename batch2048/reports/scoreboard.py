"""A judge's table: a row for each solver, and its verdict on each board."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from batch2048.reports.document.wording import short
from batch2048.reports.tally import FAILURES, VERDICTS, Tally
from batch2048.reports.tally.rows import BEFORE_VERSION
from batch2048.results.spreadsheet import escape

NOT_RUN = "NR"

_NAMES = np.array(VERDICTS, object)
_FAILED = VERDICTS.index(FAILURES[0])  # as are all later ones
_NAMED_BOARDS = 5


class Standing(NamedTuple):
    verdict: str  # that of its first failed board; with none, JE if some board can't judge
    passed: int
    judged: int  # the boards, without the records that are none
    first_failed: str | None

    @property
    def score(self) -> str:
        return f"{self.passed:,}/{self.judged:,}"


class NotRun(NamedTuple):
    name: str
    path: str
    reason: str


class Scoreboard:
    """It is empty unless the tally kept verdicts."""

    def __init__(self, tally: Tally, not_run: Sequence[NotRun] = ()) -> None:
        self.not_run = not_run
        self._ids = pa.chunked_array(tally.ids, pa.string()).to_numpy()
        solvers = [key.rpartition(BEFORE_VERSION)[0] for key in tally.solvers if tally.verdicts]
        codes = np.array(tally.verdicts, np.int8).reshape(len(self._ids), len(solvers))
        self._codes = dict(zip(solvers, codes.T))
        self.standings = {solver: self._standing(solver) for solver in solvers}

    def _standing(self, solver: str) -> Standing:
        codes = self._codes[solver]
        decisive = codes.clip(max=_FAILED).argmax()
        first_failed = self._ids[decisive] if codes[decisive] >= _FAILED else None
        passed = int(np.count_nonzero(codes == VERDICTS.index("AC")))
        return Standing(_NAMES[codes[decisive]], passed, int(np.count_nonzero(codes)), first_failed)

    def counts(self) -> str:
        verdicts = Counter(standing.verdict for standing in self.standings.values())
        verdicts[NOT_RUN] = len(self.not_run)
        others = "".join(f", {verdicts[name]:,} {name}" for name in [*FAILURES, "JE", NOT_RUN] if verdicts[name])
        return f"{verdicts['AC']:,} of {verdicts.total():,} accepted{others}."

    def failed_boards(self, solver: str) -> str:
        """As in `WA on 03, 07; TLE on 40`."""
        lists = []
        for verdict in FAILURES:
            ids = self._ids[self._codes[solver] == VERDICTS.index(verdict)]
            if len(ids):
                named = ", ".join(short(name, 20) for name in ids[:_NAMED_BOARDS])
                more = f" and {len(ids) - _NAMED_BOARDS:,} more" if len(ids) > _NAMED_BOARDS else ""
                lists.append(f"{verdict} on {named}{more}")
        return "; ".join(lists)

    def csv_lines(self, causes: Mapping[str, str]) -> Iterator[bytes]:
        yield _csv_line(["solver", "verdict", "passed", *self._ids, "cause"])
        for solver, (verdict, passed, _, _) in self.standings.items():
            yield _csv_line([solver, verdict, str(passed), *_NAMES[self._codes[solver]], causes.get(solver, "")])
        for entry in self.not_run:
            yield _csv_line([entry.name, NOT_RUN, "0", *[""] * len(self._ids), ""])


def _csv_line(cells: Iterable[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(escape(pa.array(cells)).to_pylist())  # with its own line end, it quotes \r and \n
    return text.getvalue().removesuffix("\r\n").encode() + b"\n"
