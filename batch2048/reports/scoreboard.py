"""A judge's table: a row for each solver, and its verdict on each board."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from batch2048.board.boards import Array
from batch2048.reports.document import Only, Part, Table
from batch2048.reports.document.wording import counted, short
from batch2048.reports.tables import Record
from batch2048.reports.tally import VERDICTS, Tally
from batch2048.reports.tally.rows import BEFORE_VERSION
from batch2048.results.spreadsheet import escape

_HEADER = ["solver", "verdict", "passed"]
_NAMES = np.array(VERDICTS, object)
_ACCEPTED = VERDICTS.index("AC")
_FAILED = _ACCEPTED + 1  # as are all later ones
_TEXT_WIDTH = 70  # characters for the boards' columns, in the terminal
_PAGE_BOARDS = 100
_ID_LENGTH = 12


class Scoreboard:
    """It is empty unless the tally kept verdicts."""

    def __init__(self, tally: Tally) -> None:
        self._ids = pa.chunked_array(tally.ids, pa.string()).to_numpy()
        solvers = [key.rpartition(BEFORE_VERSION)[0] for key in tally.solvers if tally.verdicts]
        self._codes = np.array(tally.verdicts, np.int8).reshape(len(self._ids), len(solvers)).T
        # Room goes first to the boards that decided a failure, then to others that some solver failed.
        self._interest = self._codes.max(axis=0, initial=0).clip(max=_FAILED)
        self.results: dict[str, Record] = {}
        for solver, codes in zip(solvers, self._codes):
            decisive = codes.clip(max=_FAILED).argmax()
            first_failed = None
            if codes[decisive] >= _FAILED:
                first_failed = self._ids[decisive]
                self._interest[decisive] = _FAILED + 1
            passed = (codes == _ACCEPTED).sum()
            self.results[solver] = {"verdict": _NAMES[codes[decisive]], "passed": passed, "first_failed": first_failed}

    def standing(self) -> str:
        verdicts = Counter(result["verdict"] for result in self.results.values())
        failed = "".join(f", {verdicts[name]} {name}" for name in VERDICTS[_FAILED:] if verdicts[name])
        return f"{verdicts['AC']} of {len(self.results)} accepted{failed}."

    def csv_lines(self) -> Iterator[bytes]:
        for row in chain([[*_HEADER, *self._ids]], self._rows(slice(None), "{}")):
            text = io.StringIO()
            csv.writer(text).writerow(escape(pa.array(row)).to_pylist())  # with its own line end, it quotes \r and \n
            yield text.getvalue().removesuffix("\r\n").encode() + b"\n"

    def tables(self) -> list[Part]:
        """One for the terminal, and one for the page, which has room for more boards."""
        boards = np.argsort(-self._interest, kind="stable")[:_PAGE_BOARDS]
        widths = np.cumsum([np.clip(len(name), 3, _ID_LENGTH) + 2 for name in self._ids[boards]])
        return [self._table(boards[widths <= _TEXT_WIDTH], "text"), self._table(boards, "page")]

    def _table(self, boards: Array, only: Only) -> Table:
        boards = np.sort(boards)
        left_out = len(self._ids) - len(boards)
        note = f"The file has {counted(left_out, 'more board')}." if left_out else ""
        header = [*_HEADER, *(short(name, _ID_LENGTH) for name in self._ids[boards])]
        return Table("Verdicts", list(self._rows(boards, "{:,}/{:,}")), header, note=note, only=only)

    def _rows(self, boards: Array | slice, form: str) -> Iterator[list[str]]:
        """The `form` is given how many boards a solver passed, and how many it was judged on."""
        for (solver, result), codes in zip(self.results.items(), self._codes):
            passed = form.format(result["passed"], np.count_nonzero(codes))
            yield [solver, result["verdict"], passed, *_NAMES[codes[boards]]]
