"""Measuring two solvers again, where a run left their speed in doubt.

They take turns on one core, round after round, and each board counts with the median of its rounds. The times that
raised the doubt don't count, since it may be luck that made them stand out.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from batch2048.board.boards import Array, Boards, depth_number
from batch2048.board.values.notation import parse_depth
from batch2048.inputs.result_files import boards_of
from batch2048.reports.speed import FEW, RISK, Speed, noise_of_rounds
from batch2048.reports.tally.sample import MOST_BOARDS
from batch2048.solvers.interface import Solver
from batch2048.solvers.on_the_spot import solve_now

_MOST_ROUNDS = 60
_MOST_SECONDS = 240  # of the two solvers' time, after which no further round starts
_PRECISE = 1.025  # a speed that may be off by no more than this factor would gain little from further rounds
_LEAST_ROUND_SECONDS = 0.1  # for both; quicker boards are given several times
_TURN_SECONDS = 0.02  # for both


@dataclass(frozen=True)
class Stopwatch:
    solvers: Mapping[str, Solver]
    time_limit: float | None
    any_moves: bool

    def round(self, names: tuple[str, str], turns: list[Boards], starter: int) -> Array:
        """The seconds for each board and solver. Each round has new processes, which remember no answers."""
        pair = [self.solvers[name] for name in names]
        seconds: list[list[Array]] = [[], []]
        try:
            for number, boards in enumerate(turns, starter):
                for which in (1, 0) if number % 2 else (0, 1):
                    solver = pair[which]
                    outcomes = solve_now(solver, boards, self.time_limit or solver.time_limit, self.any_moves)
                    seconds[which].append(outcomes["seconds"])
        finally:
            for solver in pair:
                solver.release()
        return np.nan_to_num(np.column_stack(list(map(np.concatenate, seconds))))


def measured_again(
    solver: str, speed: Speed, sample: pd.DataFrame, stopwatch: Stopwatch, is_settled: Callable[[Speed], bool]
) -> Speed:
    """On the boards of the tally's sample, each of which stands for so many as its `weight`."""
    sampled_seconds = (speed.first_seconds + speed.seconds) * sample["seconds"].sum() / sample["stands_for"].sum()
    copies = min(math.ceil(_LEAST_ROUND_SECONDS / max(sampled_seconds, 1e-6)), MOST_BOARDS // len(sample))
    rows = np.tile(np.arange(len(sample)), copies)
    weights = (sample["stands_for"] / sample["seconds"]).to_numpy()[rows] / copies
    boards = _boards_of(sample)
    turn_count = min(math.ceil(copies * sampled_seconds / _TURN_SECONDS) + 1, len(rows))
    turns = [boards[some] for some in np.array_split(rows, turn_count)]

    rounds: list[Array] = []
    while True:
        rounds.append(stopwatch.round((speed.against, solver), turns, len(rounds)))
        first_seconds, seconds = weights @ np.median(rounds, axis=0)
        noise = noise_of_rounds(weights @ np.array(rounds))
        speed = replace(speed, first_seconds=first_seconds, seconds=seconds, noise=noise, rounds=len(rounds))
        is_spent = len(rounds) >= _MOST_ROUNDS or np.sum(rounds) >= _MOST_SECONDS
        is_precise = len(rounds) >= 2 * FEW and noise.spread(RISK) <= _PRECISE
        if len(rounds) >= FEW and (is_settled(speed) or is_precise or is_spent):
            return speed


def _boards_of(sample: pd.DataFrame) -> Boards:
    table = pa.table({"board": pa.array(list(sample["board"]), pa.string()), "size": list(sample["size"])})
    boards, _ = boards_of(table)
    return replace(boards, depths=np.array([depth_number(parse_depth(depth)) for depth in sample["depth"]]))
