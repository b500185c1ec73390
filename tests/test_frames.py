"""Results beside the caller's frame."""

import numpy as np
import pandas as pd
import pytest

import batch2048

TILES = [8, 2, 16, 4]
INDEXES = {
    "shuffled": pd.Index([2, 0, 3, 1]),
    "repeating": pd.Index([1, 1, 0, 0]),
    "text": pd.Index(list("dcba"), name="id"),
    "levels": pd.MultiIndex.from_arrays([list("bbaa"), [1, 0, 1, 0]], names=["game", "size"]),
}


def frame_of(index=None):
    return pd.DataFrame({"board": [f"{tile} 0/0 0" for tile in TILES], "tile": TILES}, index=index)


@pytest.mark.parametrize("index", INDEXES)
def test_an_assigned_column_lands_on_its_boards(index, caplog):
    frame = frame_of(INDEXES[index])
    frame["from_frame"] = batch2048.solve_many(frame)["max_tile"]
    frame["from_series"] = batch2048.solve_many(frame["board"])["max_tile"]
    frame["compared"] = batch2048.compare(frame, ["backtrack"])["max_tile"]
    assert [list(frame[name]) for name in ("from_frame", "from_series", "compared")] == [TILES] * 3
    assert frame.index.names == INDEXES[index].names
    assert not caplog.text


def test_results_can_be_merged_by_an_id_that_was_the_index():
    results = batch2048.solve_many(frame_of(INDEXES["text"]))
    assert list(results.sort_values("id")["max_tile"]) == TILES[::-1]


def test_an_empty_row_shifts_no_answer():
    frame = pd.DataFrame({"board": ["2 2/0 0", None, "8 0/0 0"]}, index=[2, 1, 0])
    frame["best"] = batch2048.solve_many(frame)["max_tile"]
    assert list(frame["best"].fillna(0)) == [4, 0, 8]


@pytest.mark.parametrize(
    "frame",
    [
        frame_of(),
        frame_of().assign(id=list("abcd"), status="new", result_size=1.5, length=3),
        pd.DataFrame(np.array([[tile, 0, 0, 0, 0, 0, 0, 0, 0] for tile in TILES]), columns=[f"c{n}" for n in range(9)]),
    ],
    ids=["plain", "taken names", "wide"],
)
def test_joining_again_replaces_the_result_columns(frame):
    once = batch2048.solve_many(frame, depth=1, join=True)
    again = batch2048.solve_many(frame, depth=3, target=64, first_moves=True, join=True)
    for _ in range(2):
        again = batch2048.solve_many(again, depth=1, join=True)
    assert again.drop(columns="seconds").equals(once.drop(columns="seconds"))
    assert again[list(frame.columns)].equals(frame)
    assert batch2048.report(again)["solvers"]["ok"].tolist() == [4]


def test_a_column_added_after_a_join_stays():
    first = batch2048.solve_many(frame_of(), keep="tile", join=True).assign(length=7)
    again = batch2048.solve_many(first, keep="tile", join=True)
    assert sorted(again.columns) == sorted(first.columns)
    assert list(again["length"]) == [7] * 4


def test_a_frame_of_results_keeps_its_own_answers_beside_the_new():
    both = batch2048.solve_many(batch2048.solve_many([[[2, 2], [0, 0]]], depth=0), depth=1, join=True)
    assert (both["max_tile"][0], both["result_max_tile"][0]) == (2, 4)


def test_a_kept_column_with_the_name_of_a_result_column_claims_nothing():
    results = batch2048.solve_many(
        frame_of().assign(reached=True, tags=[[1], [1], [2, 3], []], raw=b"\xff"), keep_all=True
    )
    summary = batch2048.report(results, by=["reached", "tags"])
    assert "reached the target" not in str(summary)
    assert (len(summary["by_reached"]), len(summary["by_tags"])) == (1, 3)


def test_a_dict_of_columns_is_a_dataset():
    assert list(batch2048.solve_many(frame_of().to_dict("list"))["max_tile"]) == TILES


def test_a_report_writes_its_page_but_over_no_dataset(tmp_path):
    summary = batch2048.report(batch2048.solve_many(frame_of()))
    summary.to_html(tmp_path / "page.html")
    assert "4 boards" in (tmp_path / "page.html").read_text("utf-8")
    frame_of().to_csv(tmp_path / "boards.csv")
    with pytest.raises(ValueError, match=r"boards\.csv"):
        summary.to_html(tmp_path / "boards.csv")
