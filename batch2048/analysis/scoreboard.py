"""A judge's table: a row for each solver, and its verdict on each board."""

import csv
import io
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from batch2048.analysis.document import Only, Table
from batch2048.analysis.document.wording import counted, short
from batch2048.analysis.tables import Record
from batch2048.results.spreadsheet import escape
from batch2048.tally import VERDICTS, Tally
from batch2048.tally.rows import BEFORE_VERSION

_HEADER = ["solver", "verdict", "passed"]
_NAMES = np.array(VERDICTS, object)
_ACCEPTED = VERDICTS.index("AC")
_FAILED = _ACCEPTED + 1  # as are all later ones
_TEXT_WIDTH = 70  # characters for the boards' columns, in the terminal
_PAGE_BOARDS = 100


class Scoreboard:
    """It is empty unless the tally kept verdicts."""

    def __init__(self, tally: Tally) -> None:
        self._ids = pa.chunked_array(tally.ids, pa.string())
        solvers = [key.rpartition(BEFORE_VERSION)[0] for key in tally.solvers if tally.verdicts]
        self._codes = np.array(tally.verdicts, np.int8).reshape(len(self._ids), len(solvers)).T
        # Room goes first to the boards that decided a failure, then to others that some solver failed.
        self._interest = self._codes.max(axis=0, initial=0).clip(max=_FAILED)
        self.results: dict[str, Record] = {}
        for solver, codes in zip(solvers, self._codes):
            decisive = codes.clip(max=_FAILED).argmax()
            result: Record = {
                "verdict": _NAMES[codes[decisive]],
                "passed": (codes == _ACCEPTED).sum(),
                "first_failed": None,
            }
            if codes[decisive] >= _FAILED:
                result["first_failed"] = self._ids[decisive].as_py()
                self._interest[decisive] = _FAILED + 1
            self.results[solver] = result

    def standing(self) -> str:
        verdicts = Counter(result["verdict"] for result in self.results.values())
        failed = [f"{verdicts[name]} {name}" for name in VERDICTS[_FAILED:] if verdicts[name]]
        return ", ".join([f"{verdicts['AC']} of {len(self.results)} accepted", *failed])

    def csv_lines(self) -> Iterator[bytes]:
        yield _csv_line([*_HEADER, *escape(self._ids.combine_chunks()).to_pylist()])
        names = escape(pa.array(self.results, pa.string())).to_pylist()
        for name, result, codes in zip(names, self.results.values(), self._codes):
            yield _csv_line([name, result["verdict"], result["passed"], *_NAMES[codes]])

    def tables(self) -> list[Table]:
        """One for the terminal, and one for the page, which has room for more boards."""
        boards = np.argsort(-self._interest, kind="stable")[: min(np.count_nonzero(self._interest), _PAGE_BOARDS)]
        widths = np.cumsum([max(len(self._heading(board)), 3) + 2 for board in boards])
        fitting = boards[: widths.searchsorted(_TEXT_WIDTH, "right")]
        return [self._table(sorted(fitting), "text"), self._table(sorted(boards), "page")]

    def _heading(self, board: int) -> str:
        return short(self._ids[board].as_py(), 12)

    def _table(self, boards: list[int], only: Only) -> Table:
        rows = []
        for (solver, result), codes in zip(self.results.items(), self._codes):
            passed = f"{result['passed']:,}/{np.count_nonzero(codes):,}"
            rows.append([short(solver), result["verdict"], passed, *_NAMES[codes[boards]]])
        left_out = len(self._ids) - len(boards)
        note = f"The file has {counted(left_out, 'more board')}." if left_out else ""
        return Table("Verdicts", rows, [*_HEADER, *map(self._heading, boards)], note=note, only=only)


def _csv_line(cells: list[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(cells)  # with its own line end, it quotes both \r and \n
    return (text.getvalue().removesuffix("\r\n") + "\n").encode(errors="backslashreplace")
