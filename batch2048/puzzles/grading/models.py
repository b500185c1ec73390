"""Models side by side: each on all boards, with pass@K and intervals over the boards."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from batch2048.board.boards import Array
from batch2048.puzzles.grading.attempts import NO_NAME, Attempts, Counts
from batch2048.reports.document import Bars, Part, Table
from batch2048.reports.document.wording import count, percent, short
from batch2048.reports.tables import Record

_MOST_PLOTTED = 20
_ENDS = ("value", "low", "high")


class Models(NamedTuple):
    records: list[Record]  # for the JSON
    frame: pd.DataFrame  # for `batch2048.report`
    parts: list[Part]  # for people


def compared(attempts: Attempts, draws: Sequence[int]) -> Models:
    """`draws` are the values of K."""
    models: list[Record] = []
    firsts = None  # the first model's chance on each board
    for name, counts in attempts.models.items():
        if name == NO_NAME:
            name = "(no name)" if attempts.has_names() else "(all)"
        chances = _chances(counts, 1)
        models.append(
            {
                "model": name,
                "boards": attempts.boards,
                "missing": np.count_nonzero(counts.samples == 0),
                "pass_at": {str(k): _pass_at(counts, k) for k in draws},
                "against_first": None if firsts is None else _estimate("difference", chances - firsts, -1),
            }
        )
        if firsts is None:
            firsts = chances
    frame = pd.json_normalize(models, sep="_").drop(columns="against_first", errors="ignore")
    headings = [f"pass@{k}" for k in draws]
    return Models(models, frame, [_table(models, headings), _bars(models[:_MOST_PLOTTED], headings)])


def _pass_at(counts: Counts, draws: int) -> Record:
    """Fewer samples can't tell what so many would do, and to leave their boards out would flatter the model."""
    too_few = np.count_nonzero((counts.samples > 0) & (counts.samples < draws))
    if too_few:
        reason = f"fewer than {draws} samples on {too_few:,} of the boards"
        return dict.fromkeys(_ENDS, math.nan) | {"reason": reason}
    return _estimate("value", _chances(counts, draws), 0)


def _table(models: list[Record], headings: list[str]) -> Table:
    cells = []
    notes = ["Intervals are 95%, over boards.", "A skipped board counts as wrong."]
    for model in models:
        name = short(model["model"])
        row = [name, count(model["boards"]), count(model["missing"])]
        for heading, share in zip(headings, model["pass_at"].values()):
            if "reason" in share:
                row.append("-")
                notes.append(f"{name} has {share['reason']}, so it has no {heading}.")
            else:
                row.append(f"{percent(share['value'])} ({percent(share['low'])} to {percent(share['high'])})")
        row.append(_verdict(model["against_first"]) if model["against_first"] else "-")
        cells.append(row)
    return Table("Models", cells, ["model", "boards", "missing", *headings, "against the first"], note=" ".join(notes))


def _bars(models: list[Record], headings: list[str]) -> Bars:
    shares = [[share[end] for end in _ENDS] for model in models for share in model["pass_at"].values()]
    values, lows, highs = 100 * np.reshape(shares, (len(models), len(headings), len(_ENDS))).T
    heights = pd.DataFrame(values.T, [short(model["model"]) for model in models], headings)
    margins = np.stack([values - lows, highs - values], axis=1)
    return Bars("Models, with 95% intervals", heights, "", "boards solved, %", margins)


def _chances(counts: Counts, draws: int) -> Array:
    """For each board. Most have the same counts as many others."""
    base = int(counts.samples.max()) + 1
    kind_of_board, kinds = pd.factorize(counts.samples.astype(np.int64) * base + counts.right)
    chances = [_chance(kind // base, kind % base, draws) for kind in kinds.tolist()]
    return np.array(chances)[kind_of_board]


def _chance(samples: int, right: int, draws: int) -> float:
    """That not all of those drawn are wrong."""
    return 1 - math.comb(samples - right, draws) / math.comb(samples, draws) if right else 0.0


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
    word = "within chance"
    if lead["low"] > 0:
        word = "ahead"
    elif lead["high"] < 0:
        word = "behind"
    return word + ": {difference:+.1%} ({low:+.1%} to {high:+.1%})".format_map(lead)
