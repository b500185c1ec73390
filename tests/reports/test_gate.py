"""The speed gate and its further measuring: its rates of error on made-up times, and then real programs."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from batch2048.reports.compared import Compared
from batch2048.reports.document.terminal import as_text
from batch2048.reports.gate import Gate, Limit
from batch2048.reports.speed import STRETCHES, Speed, noise_of_a_run
from batch2048.reports.tally import sample
from batch2048.reports.timing import measured_again
from tests.reports.tables import compared, summary, tallied
from tests.support import posix_only, write_jsonl

QUICK = np.full(50, 0.002)


class NoisyMachine:
    """A stopwatch for boards that are told apart by their depths. Each turn has its luck, and now and then a stall."""

    def __init__(self, costs, seed):
        self.costs = costs
        self.rng = np.random.default_rng(seed)

    def timed(self, costs):
        luck = self.rng.lognormal(0, 0.1, 2) * self.rng.lognormal(0, 0.05, costs.shape)
        return costs * luck + 0.004 * (self.rng.random(costs.shape) < 0.02)

    def round(self, names, turns, starter):
        return np.concatenate([self.timed(self.costs[boards.depths]) for boards in turns])

    def speed(self, limit):
        """After a run, and what further measuring it needs."""
        times = [self.timed(costs) for costs in np.array_split(self.costs, min(STRETCHES, len(self.costs)))]
        stretches = np.array([stretch.sum(axis=0) for stretch in times])
        speed = Speed("a", len(self.costs), *stretches.sum(axis=0), noise_of_a_run(stretches, np.zeros((0, 2))))
        if limit.is_settled(speed):
            return speed
        seconds = np.concatenate(times).sum(axis=1)
        depths = map(str, range(len(seconds)))
        boards = pd.DataFrame({"board": "2", "size": 1, "depth": depths, "seconds": seconds, "stands_for": seconds})
        return measured_again("b", speed, boards, self, limit.is_settled)


def share_that_fails(first, second, trials=100):
    gate = Gate(5, 1)
    speeds = [NoisyMachine(np.column_stack([first, second]), seed).speed(gate) for seed in range(trials)]
    assert all(gate.passes(speed) != gate.is_too_slow(speed) for speed in speeds)
    return np.mean([not gate.passes(speed) for speed in speeds])


@pytest.mark.parametrize("costs", [QUICK, [0.3], [*QUICK, 2]], ids=["even", "one board", "one slow board"])
def test_a_copy_passes_19_times_of_20(costs):
    assert share_that_fails(costs, costs) <= 0.05


def test_one_board_that_goes_from_2_ms_to_2_s_always_fails():
    assert share_that_fails([*QUICK, 0.002], [*QUICK, 2], trials=30) == 1


@pytest.mark.parametrize("costs", [QUICK, [0.3], [*QUICK, 2]], ids=["even", "one board", "one slow board"])
def test_a_fifth_more_time_fails(costs):
    assert share_that_fails(costs, np.multiply(costs, 1.2), trials=50) >= 0.92


def test_ten_equal_revisions_seldom_name_a_slower_one():
    limit = Limit(5, 9)
    speeds = [NoisyMachine(np.column_stack([QUICK, QUICK]), seed).speed(limit) for seed in range(9 * 40)]
    alarms = np.reshape(list(map(limit.is_surely_exceeded, speeds)), (40, 9))
    assert alarms.any(axis=1).mean() <= 0.1


def test_a_sample_keeps_the_slow_boards_and_stands_for_the_others(monkeypatch):
    monkeypatch.setattr(sample, "MOST_BOARDS", 200)
    seconds = {"a": np.full(20_000, 0.001), "b": np.full(20_000, 0.001)}
    seconds["b"][12_345] = 6
    rows = compared(seconds)
    boards = tallied(rows[:10_000], rows[10_000:], sampling=True).pairs.sample.boards().set_index("id")
    assert (len(boards), boards["stands_for"]["12345"]) == (200, 6.001)
    assert boards["stands_for"].sum() == pytest.approx(46, rel=0.2)


@pytest.mark.parametrize(("again", "passed"), [(2.0, False), (0.002, True)])
def test_a_board_that_stood_out_counts_as_it_is_measured_again(again, passed):
    rows = compared({"a": [*QUICK, 0.002], "b": [*QUICK, 2]}, depth=np.arange(51).repeat(2).astype(str))
    run = Compared(tallied(rows, sampling=True), 5)
    run.measure_again(NoisyMachine(np.column_stack([[*QUICK, 0.002], [*QUICK, again]]), seed=1))
    document = run.document()
    assert (document.data["passed"], document.data["gate"]["too_slow"]) == (passed, [] if passed else ["b"])
    assert "(measured again in " in as_text(document)


def test_a_solver_that_was_never_timed_does_not_pass():
    document = summary(compared({"a": QUICK, "b": QUICK}, status=["ok", "crashed"], error="oops"), percent=5)
    assert document.data["gate"] == {"percent": 5, "passed": False, "too_slow": []}
    assert "b was not measured" in as_text(document)


def test_no_boards_do_not_pass():
    assert not summary(percent=5).data["passed"]


@posix_only
@pytest.mark.parametrize(("order", "too_slow"), [(["quick", "slow"], ["slow"]), (["slow", "quick"], [])])
def test_a_real_program_with_one_slow_board(cli, order, too_slow):
    Path("sol.py").write_text(
        "import sys, time\n"
        "for _ in sys.stdin:\n"
        "    tile = int(input())\n"
        "    time.sleep(0.5 if tile == 4 and sys.argv[1] == 'slow' else 0.0002)\n"
        "    print(tile, flush=True)\n"
    )
    write_jsonl("in.jsonl", [{"board": [[2]]}] * 50 + [{"board": [[4]]}])
    solvers = [f"--solver={name}=stream:{sys.executable} -S sol.py {name}" for name in order]
    ended = cli("compare", "in.jsonl", *solvers, "--fail-if-slower", "5%", "--json", "-")
    data = json.loads(ended.out)
    assert (ended.status, data["gate"]["too_slow"]) == (len(too_slow), too_slow)


@posix_only
def test_a_timeout_fails_at_once(cli):
    options = ["--solver=fast", "--solver=hangs=cmd:sleep 99", "--time-limit", 0.5, "--fail-if-slower", 5]
    data = json.loads(cli("compare", "-", *options, "--json", "-", stdin="1\n2\n").out)
    assert data["gate"] == {"percent": 5, "passed": False, "too_slow": ["hangs"]}
    assert data["solvers"][1]["speed"]["rounds"] == 0
