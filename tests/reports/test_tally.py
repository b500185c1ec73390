import pickle

import numpy as np
import pytest

from batch2048.reports.document.terminal import as_text
from batch2048.reports.summary import summarize
from batch2048.reports.tally import Tally
from batch2048.reports.tally.stored import tally_of
from tests.reports.tables import table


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
    for fields in summarize(tally_of([rows])).data["solvers"]:
        mine = frame[frame["solver"] == fields["solver"]]
        solved = mine[mine["status"] == "ok"]
        assert fields["right"] == (solved["max_tile"] == solved["expected"]).sum()
        assert fields["unchecked"] == solved["expected"].isna().sum()
        assert {name: fields[name] for name in ("ok", "timeout", "crashed", "memory")} == dict(
            mine["status"].value_counts()
        )
        assert (fields["seconds"], fields["nodes"]) == (mine["seconds"].sum(), mine["nodes"].sum())
        assert fields["tiles"] == dict(solved["max_tile"].astype(str).replace(["7", "-1"], "other").value_counts())
        assert fields["lengths"] == {
            str(int(n)): count for n, count in solved["moves"].str.len().value_counts().items()
        }
        assert fields["p90_seconds"] == float(f"{np.quantile(solved['seconds'], 0.9, method='inverted_cdf'):.3g}")


def test_a_tally_stays_small():
    tally, rng = Tally(), np.random.default_rng(1)
    for _ in range(30):
        tally.add(table(20_000, seconds=rng.lognormal(-13, 1, 20_000), max_tile=rng.integers(0, 2**40, 20_000)))
        assert len(pickle.dumps(tally)) < 300_000


def test_many_small_tallies_are_merged_as_they_come():
    merged, part = Tally(pairing=True), Tally(pairing=True)
    part.add(varied(10, ["a", "b"]))
    sent = pickle.dumps(part)
    for _ in range(300):
        merged.merge(pickle.loads(sent))
    assert len(pickle.dumps(merged)) < 80 * len(sent)
    assert summarize(merged).data["rows"] == 6000
