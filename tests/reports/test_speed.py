"""The speed verdict, on times that are made up, so that no test depends on the machine."""

import numpy as np
import pandas as pd
import pytest

from batch2048.reports.compared import Compared
from batch2048.reports.document.terminal import as_text
from batch2048.reports.gate import Gate
from batch2048.reports.speed import STRETCHES, Noise, Speed, noise_of_a_run
from batch2048.reports.summary import summarize
from batch2048.reports.tally.pairs import joined_laps
from batch2048.reports.tally.stored import tally_of
from tests.reports.tables import compared, table


def drifting_times(rng, boards, total, spread, slowdown):
    """Boards of unequal cost, in tasks of 20 ms that share their luck, on a machine whose speed wanders."""
    cost = rng.lognormal(0, spread, boards)
    cost *= total / cost.sum()
    task = (cost.cumsum() / 0.02).astype(int)
    drift = rng.normal(0, 0.03, task[-1] + 1).cumsum()[task, None]
    luck = rng.normal(0, 0.08, (task[-1] + 1, 2))[task]
    return cost[:, None] * [1, slowdown] * np.exp(drift + luck + rng.normal(0, 0.05, (boards, 2)))


def speeds(*arguments):
    rng = np.random.default_rng(1)
    times = np.concatenate([drifting_times(rng, *arguments) for _ in range(400)])
    trials = np.arange(400).repeat(arguments[0])
    laps = pd.DataFrame(times, columns=["first_seconds", "seconds"]).assign(against=0, solver=1, value=trials)
    stretches = joined_laps(STRETCHES, laps).set_index("value")[["first_seconds", "seconds"]]
    return [
        Speed("a", arguments[0], *some.sum(), noise_of_a_run(some.to_numpy(), np.zeros((0, 2))))
        for _, some in stretches.groupby("value")
    ]


def summary(*tables, percent=5):
    return Compared(tally_of(tables), percent).document()


@pytest.mark.parametrize("spread", [0, 1, 3])
@pytest.mark.parametrize(("boards", "total"), [(5, 1), (40, 0.5), (3000, 0.02), (3000, 0.15), (3000, 0.4), (3000, 3)])
def test_the_interval_holds_the_truth(boards, total, spread):
    assert np.mean([speed.low <= 1 / 1.1 <= speed.high for speed in speeds(boards, total, spread, 1.1)]) >= 0.93


@pytest.mark.parametrize(
    ("risk", "degrees", "value"), [(0.025, 1, 12.706), (0.05, 2, 2.92), (0.025, 11, 2.201), (0.001, 4, 7.173)]
)
def test_students_t_is_that_of_the_tables(risk, degrees, value):
    assert np.log(Noise(1, degrees, 0).spread(risk)) == pytest.approx(value, rel=1e-3)


def test_the_gate_tells_a_copy_from_a_slower_solver():
    assert np.mean([Gate(5, 1).is_too_slow(speed) for speed in speeds(1000, 1, 1, 1.0)]) <= 0.01
    assert np.mean([Gate(5, 1).is_too_slow(speed) for speed in speeds(1000, 1, 1, 1.2)]) >= 0.99


def test_a_solver_just_at_the_gate_seldom_fails():
    assert np.mean([Gate(5, 1).is_too_slow(speed) for speed in speeds(1000, 1, 1, 1.05)]) <= 0.06


def test_the_figure_is_the_ratio_of_the_totals_shown():
    runs = {"seconds_run_1": [0.01, 0.01], "seconds_run_2": [0.02, 0.03], "seconds_run_3": [0.05, 0.02]}
    text = as_text(summary(compared({"a": [0.0237] * 100, "b": [0.0231] * 100}, **runs)))
    assert "b 100 2.37 s 2.31 s 1.03x 1.01 to 1.05 faster" in " ".join(text.split())


@pytest.mark.parametrize("first", [[1.0], [1.0, 1.0], [100.0] + [0.01] * 200], ids=len)
def test_too_little_data(first):
    document = summary(compared({"a": first, "b": np.multiply(first, 2)}))
    assert "too little data  can't tell" in as_text(document)
    assert "Speed gate of 5%: not measured, and so not passed" in as_text(document)
    assert (document.data["passed"], document.data["gate"]["passed"]) == (False, False)


def test_repeats_give_a_verdict_on_one_board():
    runs = {f"seconds_run_{run}": [1 + run / 100, 2 - run / 100] for run in range(1, 6)}
    document = summary(compared({"a": [1.03], "b": [1.97]}, **runs))
    assert document.data["gate"] == {"percent": 5, "passed": False, "too_slow": ["b"]}
    assert "b fails: it takes 1.91 times as long as a" in as_text(document)


def test_a_timeout_does_not_pass_as_fast():
    seconds, status = {"a": [1.0] * 50, "b": [0.1] * 49 + [2.0]}, ["ok"] * 99 + ["timeout"]
    document = summary(compared(seconds, status=status))
    assert document.data["solvers"][1]["speed"]["verdict"] == "can't tell"
    assert document.data["gate"]["too_slow"] == ["b"]
    assert "timed out on 1 board that a finished" in as_text(document)


def test_a_timeout_of_the_first_proves_nobody_slower():
    seconds, status = {"a": [2.0] + [0.1] * 49, "b": [1.0] * 50}, ["timeout"] + ["ok"] * 99
    assert summary(compared(seconds, status=status)).data["gate"]["too_slow"] == []


def test_every_board_counts_however_many():
    seconds = {"a": np.full(60_000, 0.001), "b": np.full(60_000, 0.001)}
    seconds["b"][31_415] += 6
    rows = compared(seconds)
    speed = summary(*(rows[at : at + 999] for at in range(0, len(rows), 999))).data["solvers"][1]["speed"]
    assert (speed["boards"], speed["ratio"]) == (60_000, pytest.approx(1 / 1.1))


def test_separate_runs_get_a_figure_but_no_verdict():
    old, new = table(50, solver="a", seconds=1.0), table(50, solver="b", seconds=2.0)
    text = as_text(summarize(tally_of([old, new.take(np.arange(50)[::-1])])))
    assert "0.5x\n" in text
    assert "Separate runs are noisy" in text
    assert "slower" not in text


def test_time_that_is_mostly_a_start_is_named():
    tally = tally_of([compared({"quick": [0.002] * 9, "slow": [0.1] * 9, "own": [0.002] * 9})])
    text = as_text(Compared(tally).document(start_seconds={"quick": 0.0015, "slow": 0.0015, "own": None}))
    assert "\n  quick: about 1.5 ms of 2 ms a board\n  That hides differences in speed.\n  Use harder" in text


@pytest.mark.parametrize(
    "fault", [{"max_tile": [4] * 99 + [8]}, {"status": ["ok"] * 99 + ["crashed"], "error": "oops"}]
)
def test_a_solver_that_fails_is_not_faster_and_its_gate_comes_last(fault):
    document = summary(compared({"a": [1.0] * 50, "b": [0.5] * 50}, moves="L", **fault))
    text = as_text(document)
    assert " ".join(text.split("\n\n")[2].split()).count("2.04 failed") == 1
    assert text.split("\n\n")[-1].startswith("Speed gate of 5%: passed, but the run fails")
    assert (document.data["solvers"][1]["speed"]["verdict"], document.data["passed"]) == ("can't tell", False)


@pytest.mark.parametrize("broken", ["crashed", "timeout"])
def test_speed_is_against_the_first_that_finished_a_board(broken):
    # In the first table, b finishes none either.
    status = [broken, "timeout", "ok"] * 10 + [broken, "ok", "ok"] * 10
    rows = compared({"a": [9.0] * 20, "b": [2.0] * 20, "c": [1.0] * 20}, status=status, error="oops")
    data = summary(rows[:30], rows[30:]).data
    speed = data["solvers"][2]["speed"]
    assert (speed["against"], speed["boards"], speed["first_timeouts"], speed["ratio"]) == ("b", 20, 10, 2)
    assert data["gate"]["too_slow"] == []


def test_a_solver_with_no_speed_is_named():
    rows = compared({name: [1.0] * 5 for name in "abc"}, status=["ok", "crashed", "ok"], error="exit status 1")
    assert "no board that a did\n  b\n" in as_text(summary(rows))
