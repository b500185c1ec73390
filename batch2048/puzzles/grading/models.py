"""Models side by side: each on all boards, with pass@K and intervals over the boards."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from batch2048.board.boards import Array
from batch2048.board.values.notation import whole_number
from batch2048.errors import UserError
from batch2048.reports.document import Bars, Part, Table
from batch2048.reports.document.wording import count, percent, short
from batch2048.reports.tables import Record

PassAt = int | str | Iterable[int] | None

OF_A_BOARD = ["solved", "missing", "ungraded"]  # an id that no board has is none of these
_MOST_PLOTTED = 20


def draws_of(pass_at: Any) -> list[int]:
    """The values of K, if any are given."""
    if pass_at is None:
        return []
    draws = [whole_number(str(k)) or 0 for k in (str(pass_at).split(",") if np.isscalar(pass_at) else pass_at)]
    if not min(draws, default=0):
        raise UserError(f"--pass-at takes whole numbers from 1, as in 1,5; not {pass_at!r}")
    return list(dict.fromkeys(draws))


def compared(totals: pd.DataFrame, draws: list[int]) -> tuple[list[Record], pd.DataFrame, list[Part]]:
    """From the totals for each model and id: for the JSON, for `batch2048.report`, and for people."""
    totals = totals.set_index(totals["id"].factorize()[0])  # numbers are much quicker to look up
    boards = totals.index[totals[OF_A_BOARD].any(axis=1)].unique()
    models: list[Record] = []
    cells = []
    plotted = []  # for each model and K: the value, and the ends of its interval
    note = "Intervals are 95%, over boards. A skipped board counts as wrong."
    for name, rows in totals[totals["model"] != ""].groupby("model", sort=False) if len(boards) else ():
        total, missing, right = rows[["rows", "missing", "right"]].reindex(boards, fill_value=0).to_numpy(int).T
        samples = total - missing
        shares = {str(k): _estimate("value", _chances(samples, right, k), 0) for k in draws}
        if not models:
            firsts = _chances(samples, right, 1)
        lead = _estimate("difference", _chances(samples, right, 1) - firsts, -1) if models else None
        skipped = (samples == 0).sum()
        models.append(
            {"model": name, "boards": len(boards), "missing": skipped, "pass_at": shares, "against_first": lead}
        )
        plotted.append([list(share.values()) for share in shares.values()])
        intervals = ["{} ({} to {})".format(*map(percent, share)) for share in plotted[-1]]
        cells.append([short(name), count(len(boards)), count(skipped), *intervals, _verdict(lead) if lead else "-"])
        if few := (samples < max(draws)).sum() - skipped:
            note += f" {short(name)} has fewer than {max(draws)} samples on {few:,} of the boards; there, all count."

    headings = [f"pass@{k}" for k in draws]
    table = Table("Models", cells, ["model", "boards", "missing", *headings, "against the first"], note=note)
    values, lows, highs = 100 * np.reshape(plotted[:_MOST_PLOTTED], (-1, len(draws), 3)).T
    heights = pd.DataFrame(values.T, [row[0] for row in cells[:_MOST_PLOTTED]], headings)
    margins = np.stack([values - lows, highs - values], axis=1)
    frame = pd.json_normalize(models, sep="_").drop(columns="against_first", errors="ignore")
    return models, frame, [table, Bars("Models, with 95% intervals", heights, "", "boards solved, %", margins)]


@lru_cache(maxsize=4096)
def _chance(samples: int, right: int, draws: int) -> float:
    """That not all of those drawn are wrong."""
    draws = min(draws, samples)
    return 1 - math.comb(samples - right, draws) / math.comb(samples, draws)


_chances = np.vectorize(_chance, [float])


def _estimate(name: str, values: Array, least: int) -> dict[str, float]:
    """The mean of values from `least` to 1, and its interval.

    That is the normal one after both ends of the range are added to the values, in the way of Agresti and Coull.
    Without them, a model that is always right would have an interval of no width. They weigh less where the values
    come in finer steps, which many samples make unless they are all alike. These weights cover 95% in simulations.
    """
    span = 1 - least
    steps = len(np.unique(values.round(9))) - 1
    weight = 1 / span / math.sqrt(max(steps / span, 1))
    weights = np.repeat([1, weight], [len(values), 2])
    padded = np.append(values, [least, 1])
    middle = np.average(padded, weights=weights)
    margin = 1.96 * math.sqrt(np.average((padded - middle) ** 2, weights=weights) / (weights.sum() - 1))
    return {name: values.mean(), "low": max(middle - margin, least), "high": min(middle + margin, 1)}


def _verdict(lead: dict[str, float]) -> str:
    word = "ahead" if lead["low"] > 0 else "behind" if lead["high"] < 0 else "within chance"
    return word + ": {difference:+.1%} ({low:+.1%} to {high:+.1%})".format_map(lead)
