"""Models side by side: each on all boards, with pass@K and intervals over the boards."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from batch2048.analysis.document import Part, Ranges, Table
from batch2048.analysis.document.wording import count, percent, short
from batch2048.analysis.tables import Record
from batch2048.boards import Array
from batch2048.errors import UserError
from batch2048.puzzles.grading.key import Columns
from batch2048.tally.piles import Totals, grouped
from batch2048.values.notation import whole_number

PassAt = int | str | Iterable[int] | None

_OF_A_BOARD = ["solved", "missing", "ungraded"]  # an id that no board has is none of these
_MOST_PLOTTED = 20


class Models:
    def __init__(self, column: str | None, draws: list[int]) -> None:
        """With no column, all answers are one model's. `draws` are the values of K."""
        self.draws = draws
        self._column = column
        self._totals = Totals("model", "id")

    def add(self, ids: pa.Array, values: Columns, flags: Columns) -> None:
        names = values[self._column].cast(pa.string()) if self._column else pa.repeat("(all)", len(ids))
        rows = pa.table(flags | {"model": names, "id": ids})
        self._totals.put(grouped(rows, self._totals.keys, ["right", *_OF_A_BOARD]), room=2**20)

    def compared(self) -> tuple[list[Record], pd.DataFrame, list[Part]]:
        """For the JSON, for `batch2048.report`, and for people."""
        totals = self._totals.frame().set_index("id")
        boards = totals.index[totals[_OF_A_BOARD].any(axis=1)].unique()
        models: list[Record] = []
        firsts = []
        note = "Intervals are 95%, over boards. A skipped board counts as wrong."
        for name, rows in totals[totals["model"] != ""].groupby("model", sort=False) if len(boards) else ():
            total, missing, right = rows[["rows", "missing", "right"]].reindex(boards, fill_value=0).to_numpy(int).T
            samples = total - missing
            shares = {
                str(k): _estimate("value", _chances(samples, right, k), 0, samples.mean() / k) for k in self.draws
            }
            firsts.append(_chances(samples, right, 1))
            lead = _estimate("difference", firsts[-1] - firsts[0], -1, samples.mean()) if models else None
            skipped = (samples == 0).sum()
            models.append(
                {"model": name, "boards": len(boards), "missing": skipped, "pass_at": shares, "against_first": lead}
            )
            if few := ((samples > 0) & (samples < max(self.draws))).sum():
                shortage = f"fewer than {max(self.draws)} samples on {few:,} of the boards"
                note += f" {short(name)} has {shortage}; there, all count."
        frame = pd.json_normalize(models, sep="_").drop(columns="against_first", errors="ignore")

        header = ["model", "boards", "missing", *(f"pass@{k}" for k in self.draws), "against the first"]
        table = Table("Models", list(map(_cells, models)), header, note=note)
        ranges = {
            f"pass@{k}": 100 * frame.set_index("model").filter(like=f"pass_at_{k}_")[:_MOST_PLOTTED]
            for k in self.draws
            if models
        }
        return models, frame, [table, Ranges("Models, with 95% intervals", ranges, "boards solved, %", "")]


def models_for(column: str | None, pass_at: PassAt) -> Models | None:
    """None unless they are asked for."""
    if pass_at is None:
        return Models(column, [1]) if column else None
    given = pass_at if isinstance(pass_at, Iterable) and not isinstance(pass_at, str) else str(pass_at).split(",")
    draws = [whole_number(str(k)) or 0 for k in given]
    if not draws or not all(draws):
        raise UserError(f"--pass-at takes whole numbers from 1, as in 1,5; not {pass_at!r}")
    return Models(column, list(dict.fromkeys(draws)))


@lru_cache(maxsize=4096)
def _chance(samples: int, right: int, draws: int) -> float:
    """That not all of those drawn are wrong."""
    draws = min(draws, samples)
    return 1 - math.comb(samples - right, draws) / math.comb(samples, draws)


_chances = np.vectorize(_chance, [float])


def _estimate(name: str, values: Array, least: int, fineness: float) -> dict[str, float]:
    """The mean of values from `least` to 1, and its interval.

    That is the normal one after both ends of the range are added to the values, in the way of Agresti and Coull.
    Without them, a model that is always right would have an interval of no width. They weigh less where the values
    come in finer steps, by so many samples for each one drawn; the weights are those that cover 95% in simulations.
    """
    weight = 1 / (1 - least) / math.sqrt(max(fineness, 1))
    weights = np.append(np.ones(len(values)), [weight, weight])
    padded = np.append(values, [least, 1])
    middle = np.average(padded, weights=weights)
    margin = 1.96 * math.sqrt(np.average((padded - middle) ** 2, weights=weights) / (weights.sum() - 1))
    return {name: values.mean(), "low": max(middle - margin, least), "high": min(middle + margin, 1)}


def _cells(model: Record) -> list[str]:
    shares = ["{} ({} to {})".format(*map(percent, share.values())) for share in model["pass_at"].values()]
    verdict = "-"
    if lead := model["against_first"]:
        word = "ahead" if lead["low"] > 0 else "behind" if lead["high"] < 0 else "within chance"
        verdict = word + ": {difference:+.1%} ({low:+.1%} to {high:+.1%})".format_map(lead)
    return [short(model["model"]), count(model["boards"]), count(model["missing"]), *shares, verdict]
