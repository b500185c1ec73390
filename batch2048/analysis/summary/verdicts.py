"""A judge's table: a row for each solver, and a column for each board."""

import csv
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from batch2048.analysis.document import Only, Table
from batch2048.analysis.document.wording import count, counted, short
from batch2048.results.spreadsheet import escape
from batch2048.tally.verdicts import ACCEPTED, NAMES, NO_VERDICT, Verdicts

_HEADINGS = ["solver", "verdict", "passed"]
_NAMES = np.array(NAMES, object)
_TEXT_WIDTH = 70  # characters for the boards' columns, in the terminal
_PAGE_BOARDS = 100


class VerdictTable:
    def __init__(self, verdicts: Verdicts) -> None:
        self.ids = pa.chunked_array(verdicts.ids, pa.string())
        self.codes = {name: np.concatenate(parts) for (name, _), parts in verdicts.codes.items()}
        self.first_failed = {
            solver: int(np.argmax(codes > ACCEPTED)) for solver, codes in self.codes.items() if codes.max() > ACCEPTED
        }

    def of(self, solver: str) -> dict[str, Any]:
        """A solver's own verdict is that of its first failed board."""
        codes, failed = self.codes[solver], self.first_failed.get(solver)
        return {
            "verdict": NAMES[codes.max() if failed is None else codes[failed]],
            "passed": int((codes == ACCEPTED).sum()),
            "first_failed": None if failed is None else self.ids[failed].as_py(),
        }

    def csv_lines(self) -> Iterator[bytes]:
        yield _csv_line([*_HEADINGS, *escape(self.ids.combine_chunks()).to_pylist()])
        for solver, name in zip(self.codes, escape(pa.array(self.codes, pa.string())).to_pylist()):
            own = self.of(solver)
            yield _csv_line([name, own["verdict"], own["passed"], *_NAMES[self.codes[solver]]])

    def tables(self) -> list[Table]:
        """One for the terminal and one for the page, which has room for more boards."""
        telling = self._telling_boards()
        widths = np.cumsum(
            [max(len(short(name, 12)), 3) + 2 for name in (self.ids[board].as_py() for board in telling)]
        )
        return [self._table(telling[: widths.searchsorted(_TEXT_WIDTH, "right")], "text"), self._table(telling, "page")]

    def _telling_boards(self) -> list[int]:
        """The boards that gave the solvers their verdicts, then others that some solver failed, then the rest."""
        worst = np.zeros(len(self.ids), np.uint8)
        for codes in self.codes.values():
            worst = np.maximum(worst, codes)
        failed, passed = (
            np.flatnonzero(boards)[:_PAGE_BOARDS].tolist() for boards in (worst > ACCEPTED, worst == ACCEPTED)
        )
        return list(dict.fromkeys([*sorted(self.first_failed.values()), *failed, *passed]))[:_PAGE_BOARDS]

    def _table(self, boards: list[int], only: Only) -> Table:
        boards, rows = sorted(boards), []
        for solver, codes in self.codes.items():
            own = self.of(solver)
            passed = f"{count(own['passed'])}/{count((codes != NO_VERDICT).sum())}"
            rows.append([short(solver), own["verdict"], passed, *_NAMES[codes[boards]]])
        names = [short(self.ids[board].as_py(), 12) for board in boards]
        left_out = len(self.ids) - len(boards)
        note = f"The file has {counted(left_out, 'more board')}." if left_out else ""
        return Table("Verdicts", pd.DataFrame(rows, columns=[*_HEADINGS, *names]), note, only)


def _csv_line(cells: list[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(cells)  # with its own line end, it quotes both \r and \n
    return (text.getvalue().removesuffix("\r\n") + "\n").encode(errors="backslashreplace")
