"""A judge's verdict for each solver on each board. Every board has a row of every solver."""

import numpy as np
import pyarrow as pa

from batch2048.boards import Array
from batch2048.solvers.external.verdicts import verdict_of
from batch2048.tally.rows import GRADES, WRONG, Rows, SolverKey, coded, combinations, take

NAMES = ("", "AC", "WA", "TLE", "MLE", "RE", "CE")  # a record that is no board has no verdict
NO_VERDICT, ACCEPTED = 0, 1


class Verdicts:
    def __init__(self) -> None:
        self.ids: list[pa.Array] = []
        self.codes: dict[SolverKey, list[Array]] = {}  # places in NAMES

    def add(self, rows: Rows) -> None:
        kind, kinds = combinations((rows.grade, list(range(len(GRADES)))), coded(rows.table["error"]))
        codes = np.array([NAMES.index(_verdict(grade, error)) for grade, error in kinds], np.uint8)[kind]
        self.ids += take(rows.table["id"], np.flatnonzero(rows.solver == 0)).chunks
        for number, solver in enumerate(rows.solvers):
            self.codes.setdefault(solver, []).append(codes[rows.solver == number])

    def merge(self, other: "Verdicts") -> None:
        self.ids += other.ids
        for solver, codes in other.codes.items():
            self.codes.setdefault(solver, []).extend(codes)


def _verdict(grade: int, error: str | None) -> str:
    status = "ok" if GRADES[grade] in ("right", "wrong", "unchecked") else GRADES[grade]
    return verdict_of(status, error, grade != WRONG)
