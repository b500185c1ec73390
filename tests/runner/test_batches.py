"""`solve_batches`, and --first-moves."""

import itertools
import subprocess
import sys
import threading
from contextlib import suppress

import duckdb
import polars as pl
import pyarrow as pa
import pytest

from batch2048 import read_results, solve_batches, solve_many
from batch2048.api.batches import Batches
from batch2048.board import rules
from batch2048.runner import first_try
from batch2048.runner.first_try import Budget
from tests.support import INF, SAMPLE, answers, breadth_first, random_board, wait_until, write_jsonl

BOARDS = [random_board(seed, 1 + seed % 4, (1, 0.6)[seed % 2], 3) for seed in range(60)]


def test_duckdb_and_polars_read_the_batches():
    expected = list(solve_many(BOARDS)["max_tile"])
    reader = solve_batches(BOARDS)
    assert isinstance(reader, pa.RecordBatchReader)
    assert list(duckdb.from_arrow(reader).df()["max_tile"]) == expected
    assert list(pl.DataFrame(solve_batches(BOARDS))["max_tile"]) == expected
    assert solve_batches([]).read_all().num_rows == 0


@pytest.mark.parametrize("closing", [True, False], ids=["closed", "dropped"])
def test_it_works_only_as_far_as_it_is_read(closing):
    taken, threads = itertools.count(), threading.active_count()
    reader = solve_batches(({"board": "2", "note": "x" * 2000} for _ in taken), keep="note", jobs=1)
    first = reader.read_next_batch()
    assert (first["id"][0].as_py(), threading.active_count()) == ("1", threads + 1)
    if closing:
        reader.close()
    else:
        del reader
    assert threading.active_count() == threads
    assert next(taken) < 5 * len(first)


def test_a_reader_left_open_does_not_hold_up_the_exit():
    script = "import itertools, batch2048\n"
    script += "reader = batch2048.solve_batches(itertools.repeat([[2]]), jobs=2); reader.read_next_batch()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=200)
    assert (done.returncode, done.stderr) == (0, "")


def boards_until(error):
    yield from ({"board": "2", "note": "x" * 2000} for _ in range(5000))
    raise error


@pytest.mark.parametrize("read", [list, pa.RecordBatchReader.read_all], ids=["loop", "all"])
@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_ctrl_c_and_errors_arrive_as_they_are_and_no_end_follows(read, error):
    threads = threading.active_count()
    reader = solve_batches(boards_until(error), keep="note", jobs=1)
    with pytest.raises(error):
        read(reader)
    with pytest.raises(RuntimeError, match=error.__name__):
        reader.read_next_batch()
    assert threading.active_count() == threads


def test_ctrl_c_outlives_a_library_that_makes_an_error_of_it():
    with pytest.raises(KeyboardInterrupt):
        with suppress(Exception):
            pl.DataFrame(solve_batches(boards_until(KeyboardInterrupt), keep="note", jobs=1))
        wait_until(lambda: False)


def test_kept_categories_may_differ_from_batch_to_batch():
    schema = pa.schema({"kind": pa.dictionary(pa.int32(), pa.string())})
    tables = (pa.table({"kind": pa.array(kinds, pa.string()).dictionary_encode()}) for kinds in (["a"], [], ["b", "c"]))
    assert Batches(schema, tables, {}).read_all()["kind"].to_pylist() == ["a", "b", "c"]


def test_a_bad_option_raises_at_once():
    with pytest.raises(ValueError, match="jobs"):
        solve_batches([SAMPLE], jobs=0)


def true_first_moves(board, tile, length):
    starts = [move for move in "LRUD" if length and breadth_first(rules.move(board, move), length - 1)[0] >= tile]
    return "".join(starts)


@pytest.mark.parametrize("solver", ["fast", "exhaustive"])
@pytest.mark.parametrize("options", [{}, {"target": 16}, {"target": 4}, {"per_move": True}], ids=str)
def test_first_moves_start_a_shortest_solution(solver, options):
    plain = solve_many(BOARDS, 4, **options)
    frame = solve_many([*BOARDS, [[100]]], 4, solver=solver, first_moves=True, **options)
    assert list(frame.columns) == [*plain.columns, "first_moves"]
    assert answers(frame[:-1]) == answers(plain)
    expected = [true_first_moves(board, tile, len(moves)) for board, (tile, moves) in zip(BOARDS, answers(plain))]
    assert list(frame["first_moves"].fillna("-")) == [*expected, "-"]


@pytest.mark.parametrize("target", [None, 512])
def test_first_moves_of_slow_boards(monkeypatch, target):
    dataset = [{"board": random_board(seed, 7, 1, 6), "depth": (11, INF)[seed % 2]} for seed in range(4)]
    expected = solve_many(dataset, first_moves=True, target=target, jobs=1)
    for budget in ("USUAL", "HURRIED"):
        monkeypatch.setattr(first_try, budget, Budget(time_slice=0.1, patience=1e-9))
    frame = solve_many(dataset, first_moves=True, target=target, jobs=2)
    assert frame[["max_tile", "moves", "first_moves"]].equals(expected[["max_tile", "moves", "first_moves"]])


def test_first_moves_in_a_file_come_before_kept_columns(cli):
    write_jsonl("in.jsonl", [{"board": SAMPLE, "first_moves": "mine"}])
    cli("solve", "in.jsonl", "--first-moves", "--keep", "first_moves", "-o", "out.csv")
    assert read_results("out.csv").iloc[0, -2:].to_dict() == {"first_moves": "LR", "input_first_moves": "mine"}
    assert cli("verify", "out.csv").status == 0


@pytest.mark.parametrize("options", [{"moves": "any"}, {"solver": "e=cmd:echo 2"}], ids=str)
def test_first_moves_need_the_shortest_solution(options):
    with pytest.raises(ValueError, match="first_moves=True"):
        solve_many([SAMPLE], first_moves=True, **options)


def test_a_retry_fills_in_first_moves(cli):
    write_jsonl("in.jsonl", [{"board": SAMPLE}, {"board": random_board(1, 20), "depth": 11}])
    cli("solve", "in.jsonl", "--first-moves", "--time-limit", 1e-9, "-o", "first.csv")
    rows = cli("solve", "first.csv", "--retry", "timeout", "--first-moves").rows
    assert [(list(row)[-1], row["status"], row["first_moves"][:1] == row["moves"][0]) for row in rows] == [
        ("first_moves", "ok", True)
    ] * 2


def test_a_try_that_finishes_no_board_is_made_again(monkeypatch):
    """As when the process is suspended between a board's first moves."""
    merged, calls = first_try.merged, itertools.count()
    stalled = lambda boards, found: merged(boards, found.take(slice(1 if next(calls) < 3 else None)))  # noqa: E731
    monkeypatch.setattr(first_try, "merged", stalled)
    assert list(solve_many([SAMPLE] * 3, first_moves=True, jobs=1)["first_moves"]) == ["LR"] * 3
