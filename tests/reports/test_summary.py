import numpy as np

from batch2048.reports.document.terminal import as_text
from batch2048.reports.summary import summarize
from batch2048.reports.tally import Tally
from batch2048.reports.tally.stored import tally_of
from tests.reports.tables import compared, table
from tests.support import SAMPLE, write_jsonl

FOUR = [{"board": SAMPLE, "expected": 16}, {"id": "off", "board": SAMPLE, "expected": 32}, {"board": [[100]]}]
FOUR.append({"board": [[2]]})


def words(*tables, by=()):
    return " ".join(as_text(summarize(tally_of(tables, by))).split())


def test_four_boards_get_a_short_summary(cli):
    ended = cli("solve", write_jsonl("in.jsonl", FOUR), "-o", "out.csv")
    assert (ended.status, ended.out) == (1, "")
    for text in (ended.err, cli("report", "out.csv").out):
        lines = text.splitlines()
        assert lines[0].startswith("4 boards: 3 ok, 1 invalid; 1 as expected, 1 not.")
        assert "in.jsonl, line 3" in lines[3]
        assert lines[6].startswith("  off (depth 5): fast says 16; expected 32")
        assert len(lines) == 8
    assert cli("solve", "in.jsonl", "--quiet").err == ""


def test_more_boards_get_statistics_before_what_went_wrong(cli):
    text = " ".join(cli("solve", write_jsonl("in.jsonl", FOUR * 5), "-o", "out.csv").err.split())
    parts = [
        "boards/s",
        "max_tile boards 2 5 16 10",
        "moves boards 0 5 1 10",
        "3 10 10 5 5 16 1",
        "99%",
        "not ok",
        "differ",
    ]
    assert sorted(parts, key=text.index) == parts


def test_only_boards_that_stand_out_are_the_slowest():
    assert "Slowest" not in words(table(50, seconds=[1e-6] * 49 + [9e-5]))
    assert "Slowest" not in words(table(50, seconds=[0.010, 0.011]))
    assert words(table(50, seconds=[0.01] * 49 + [0.5])).endswith("Slowest 49 (depth 5): 500 ms")
    assert "Slowest" not in words(table(50, seconds=[1e-6] * 49 + [0.03], nodes=40))
    assert "Slowest" in words(table(50, seconds=[1e-6] * 49 + [0.03], nodes=[40] * 49 + [500_000]))
    assert words(table(2, seconds=[30, 0.1])).endswith("Slowest 0 (depth 5): 30 s")


def test_the_text_alone_is_the_same_text():
    tally = tally_of([table(50, seconds=[0.01] * 49 + [0.5], size=[2, 3], expected=[4, 8], moves="L")])
    assert as_text(summarize(tally, text_only=True)) == as_text(summarize(tally))


def test_sizes_and_depths_get_a_table_only_if_they_vary():
    text = words(table(20, size=[2, 3], seconds=1.0))
    assert "By size size boards ok largest tile mean time 2 10 10 4 1 s 3 10 10 4 1 s Time" in text
    assert "By depth" in words(table(20, depth=["1", "inf"]))


def test_no_rows():
    assert as_text(summarize(Tally(), 0.1)) == "No boards."


def test_memory_is_shown_only_where_it_occurs():
    seconds = {"a": [1.0], "b": [1.0]}
    assert "memory" not in words(compared(seconds))
    assert "crashed memory total" in words(compared(seconds, status=["ok", "memory"]))


def test_a_peak_that_is_only_the_launchers_is_not_shown():
    seconds = {"a": [1.0], "b": [1.0]}
    assert "peak MB" not in words(compared(seconds, peak_mb=[11.8, 11.9]))
    assert "peak MB a 1 0 0 0 1 s 1 s 1 s - b 1 0 0 0 1 s 1 s 1 s 300" in words(compared(seconds, peak_mb=[11.8, 300]))


def test_targets_are_counted_but_a_kept_column_is_not():
    assert "2 reached the target, 1 can't" in words(table(4, reached=[True, True, False, None]))
    assert "reached" not in words(table(4, reached="true"))


def test_one_bad_solver_does_not_fill_the_lists():
    seconds = {name: np.ones(100) for name in ("dies", "errs", "rare")}
    status, tiles = ["crashed", "ok", "ok"] * 100, [None, 8, 4] * 100
    status[-1], tiles[-4] = "timeout", 2
    errors = [f"error {row}" for row in range(300)]
    text = words(compared(seconds, status=status, max_tile=tiles, error=errors, moves="L"))
    assert text.count("dies, crashed") == 3
    assert "not ok (4 of 101) " in text
    assert "99 (depth 5): rare, timeout" in text
    assert "98 (depth 5): errs says 8, rare says 2" in text


def test_a_traceback_shows_its_last_line_first():
    error = 'raised an exception; standard error ends: Traceback:\n  File "a.py", line 2, in f\n    1 / 0\nOops: no'
    assert "crashed: Oops: no raised an exception" in words(table(1, status="crashed", error=error))


def test_a_number_that_is_no_time_is_left_out():
    assert "3 boards: 3 ok. 2 s in the solver." in words(table(3, seconds=[np.inf, -1, 2]))


def test_the_longer_list_of_a_distribution_runs_downward():
    lengths = ["L" * (row // 2 + 1) for row in range(80)]
    assert "Solution length moves a b 1 1 1 2 1 1" in words(table(80, solver=["a", "b"], moves=lengths))
    many = summarize(tally_of([table(1010, solver=[f"s{number}" for number in range(101)], moves="L")]))
    assert "Solution length (moves across) solver 1 s0 10" in " ".join(as_text(many).split())
    assert ["They show the first 100 solvers."] in [part.content for part in many.parts if part.title == "Charts"]
