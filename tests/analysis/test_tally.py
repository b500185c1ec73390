import pickle
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

from batch2048.analysis.document.terminal import as_text
from batch2048.analysis.summary import summarize
from batch2048.tally import Tally
from batch2048.tally.stored import tally_of
from tests.analysis.tables import table


def varied(boards, solvers):
    rng, count = np.random.default_rng(1), boards * len(solvers)

    def per_board(values):
        return rng.choice(values, boards).repeat(len(solvers)).tolist()

    return table(
        count,
        id=np.arange(boards).repeat(len(solvers)).astype(str),
        solver=solvers,
        size=per_board([2, 3]),
        depth=per_board(["5", "10", "inf"]),
        board=per_board(["2 2/0 0", "0 2/0 0", "16 16/4 4"]),
        expected=per_board([4, 4, None]),
        status=rng.choice(["ok"] * 9 + ["timeout", "crashed", "memory"], count),
        max_tile=rng.choice([4] * 9 + [0, 8, 7, -1], count),
        moves=rng.choice(["", "L", "LU", None], count).tolist(),
        seconds=rng.integers(1, 5000, count) / 2**20,  # their sums are exact, in any order
        nodes=rng.integers(0, 100, count),
    )


@pytest.mark.parametrize("solvers", [["a"], ["a", "b", "c"]], ids=len)
def test_merged_tallies_equal_one(solvers):
    rows = varied(400, solvers)
    empty = pickle.dumps(Tally(pairing=True, by=["length"], verdicts=True))
    whole, merged = pickle.loads(empty), pickle.loads(empty)
    whole.add(rows)
    for start, end in ((0, 1), (1, 1), (1, 37), (37, 400)):
        part = pickle.loads(empty)
        part.add(rows[start * len(solvers) : end * len(solvers)])
        merged.merge(pickle.loads(pickle.dumps(part)))
    assert as_text(summarize(merged)) == as_text(summarize(whole))
    assert repr(summarize(merged).data) == repr(summarize(whole).data)


def test_stored_tables_may_be_cut_inside_a_board():
    rows = varied(100, ["a", "b", "c"])
    pieces = [rows[start : start + 7] for start in range(0, len(rows), 7)]
    assert repr(summarize(tally_of(pieces)).data) == repr(summarize(tally_of([rows])).data)


def test_the_figures_are_those_of_pandas():
    rows = varied(3000, ["a", "b"])
    frame = rows.to_pandas()
    for own in summarize(tally_of([rows])).data["solvers"]:
        mine = frame[frame["solver"] == own["solver"]]
        solved = mine[mine["status"] == "ok"]
        assert own["right"] == (solved["max_tile"] == solved["expected"]).sum()
        assert own["unchecked"] == solved["expected"].isna().sum()
        assert {name: own[name] for name in ("ok", "timeout", "crashed", "memory")} == dict(
            mine["status"].value_counts()
        )
        assert (own["seconds"], own["nodes"]) == (mine["seconds"].sum(), mine["nodes"].sum())
        assert own["tiles"] == dict(solved["max_tile"].astype(str).replace(["7", "-1"], "other").value_counts())
        assert own["lengths"] == {str(int(n)): count for n, count in solved["moves"].str.len().value_counts().items()}
        assert own["p90_seconds"] == float(f"{np.quantile(solved['seconds'], 0.9, method='inverted_cdf'):.3g}")


def test_a_tally_stays_small():
    tally, rng = Tally(), np.random.default_rng(1)
    for _ in range(10):
        tally.add(table(20_000, seconds=rng.lognormal(-13, 1, 20_000), max_tile=rng.integers(0, 2**40, 20_000)))
    assert len(pickle.dumps(tally)) < 16_000


def test_tallying_does_not_import_pandas():
    script = """
import pickle, sys
import pyarrow as pa
from batch2048.tally import Tally
tally = Tally(pairing=True, by=["length"], verdicts=True)
tally.add(pa.ipc.open_stream(sys.stdin.buffer.read()).read_all())
tally.merge(pickle.loads(pickle.dumps(tally)))
print(tally.rows, "pandas" in sys.modules)
"""
    rows, stream = varied(50, ["a", "b"]), pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, rows.schema) as writer:
        writer.write_table(rows)
    done = subprocess.run([sys.executable, "-c", script], input=stream.getvalue().to_pybytes(), capture_output=True)
    assert done.stdout.split() == [b"200", b"False"], done.stderr
