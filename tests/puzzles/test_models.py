import itertools
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import batch2048
from batch2048.puzzles.grading import models
from tests.support import write_jsonl

BOARDS = [{"id": name, "board": [[2, 2], [4, 0]], "level": name} for name in "abc"]  # LU is right, and L is not
SAMPLES = {"zed": {"a": "LU L L LU", "b": "L L L L", "c": "L LU"}, "shy": {"a": "LU", "nobody": "LU"}}
ANSWERS = [
    {"id": name, "moves": moves, "Model": model}
    for model, boards in SAMPLES.items()
    for name, samples in boards.items()
    for moves in samples.split()
]
PLAYERS = [{"id": answer["id"], "moves": answer["moves"], "player": answer["Model"]} for answer in ANSWERS]


@pytest.fixture
def grade(cli):
    write_jsonl("boards.jsonl", BOARDS)
    return lambda *options, answers=ANSWERS: cli("grade", "boards.jsonl", write_jsonl("a.jsonl", answers), *options)


def test_a_model_that_skips_boards_misses_them(grade):
    ended = grade("--model", "model", "--pass-at", "1,2", "--by", "level", "--json", "s.json", "-o", "-")
    assert list(ended.rows[0])[-4:] == ["error", "right", "Model", "level"]
    assert [(row["Model"], row["id"], row["right"]) for row in ended.rows if row["verdict"] == "missing"] == [
        ("shy", "b", "false"),
        ("shy", "c", "false"),
    ]
    zed, shy = json.loads(Path("s.json").read_text())["models"]
    assert [(model["model"], model["boards"], model["missing"]) for model in (zed, shy)] == [
        ("zed", 3, 0),
        ("shy", 3, 2),
    ]
    assert [share["value"] for share in zed["pass_at"].values()] == pytest.approx([1 / 3, (5 / 6 + 1) / 3])
    reason = "fewer than 2 samples on 1 of the boards"
    assert shy["pass_at"]["2"] == {"value": None, "low": None, "high": None, "reason": reason}
    assert zed["against_first"] is None
    assert shy["against_first"]["low"] < shy["against_first"]["difference"] == 0 < shy["against_first"]["high"]
    assert "within chance" in ended.err
    assert f"shy has {reason}, so it has no pass@2" in ended.err


def test_the_report_agrees_with_the_command(grade):
    graded = batch2048.grade(BOARDS, ANSWERS, model="Model", pass_at=[1, 2])
    report = batch2048.report(graded, model="Model")
    text = grade("--model", "Model", "--pass-at", "1,2").out
    assert str(report).replace("answers, item", "a.jsonl, line") + "\n" == text
    assert list(report["models"]["pass_at_2_value"]) == pytest.approx([11 / 18, np.nan], nan_ok=True)
    without_missing_rows = batch2048.report(batch2048.grade(BOARDS, ANSWERS), model="Model", pass_at=(1, 2))
    assert without_missing_rows["models"].equals(report["models"])
    assert batch2048.report(graded[:0], model="Model")["models"].empty


def test_pass_at_alone_takes_all_answers_as_one_model():
    report = batch2048.report(batch2048.grade(BOARDS, PLAYERS), pass_at=2)
    assert report["models"][["model", "boards"]].values.tolist() == [["(all)", 3]]
    assert report["models"]["pass_at_2_value"][0] == pytest.approx((0.9 + 1) / 3)


@pytest.mark.parametrize("column", ["model", "Model", "model_name"])
def test_two_models_that_each_skip_half(grade, column):
    answers = [{"id": name, "moves": "LU", column: model} for name, model in zip("abc", "xxy")]
    assert grade("--pass-at", "1,4", "--html", "page.html", answers=answers).out.startswith("3 of 6 right")
    report = batch2048.report(batch2048.grade(BOARDS, answers))
    assert list(report["models"]["pass_at_1_value"]) == pytest.approx([2 / 3, 1 / 3])


def test_a_lead_beyond_chance(cli):
    write_jsonl("boards.jsonl", [{"board": [[2, 2], [4, 0]]}] * 30)
    answers = [{"id": n + 1, "moves": moves, "m": moves + "<b>"} for moves in ("L", "LU") for n in range(30)]
    ended = cli("grade", "boards.jsonl", write_jsonl("a.jsonl", answers), "--model", "m", "--html", "page.html")
    assert "ahead: +100.0%" in ended.out
    page = Path("page.html").read_text("utf-8")
    assert "<b>" not in page.split("Models, with 95% intervals")[1].split("</svg>")[0]


def test_answers_with_no_name_are_a_model_of_their_own(grade):
    def skipped(*more):
        ended = grade("--json", "-", answers=[*ANSWERS, *more])
        return {model["model"]: model["missing"] for model in json.loads(ended.out)["models"]}

    assert skipped({"id": "b", "moves": "LU"}) == {"zed": 0, "shy": 2, "(no name)": 2}
    assert skipped({"moves": "LU"}, "broken") == {"zed": 0, "shy": 2}
    assert grade("--model", "Model", answers=[]).out.startswith("0 of 3 right")


def test_a_table_shows_where_its_values_have_different_boards(grade):
    ended = grade("--by", "player", answers=PLAYERS)
    lines = [line.split()[:3] for line in ended.out.splitlines()]
    start = lines.index(["player", "boards", "rows"])
    assert lines[start + 1 : start + 3] == [["shy", "1", "2"], ["zed", "3", "10"]]
    assert ("--model player grades each on all boards" in ended.out, ended.err) == (True, "")
    groups = json.loads(grade("--by", "player", "--json", "-", answers=[*PLAYERS, {"id": "a"}]).out)["by"]["player"]
    assert [(group["value"], group["boards"]) for group in groups] == [("shy", 1), ("zed", 3), (None, None)]
    assert "model='player'" in str(batch2048.report(batch2048.grade(BOARDS, PLAYERS), by="player"))
    assert "different boards" not in grade("--by", "Model", "--by", "level", "--by", "verdict").out
    alike = [{"id": "a", "moves": "L", "m": name} for name in "xy"]
    assert "different boards" not in grade("--by", "m", answers=alike).out


def test_the_models_name_may_lie_at_a_path(grade):
    answers = [{"id": answer["id"], "moves": answer["moves"], "body": {"model": answer["Model"]}} for answer in ANSWERS]
    ended = grade("--model", "body.model", "--json", "-", answers=answers)
    assert {model["model"]: model["missing"] for model in json.loads(ended.out)["models"]} == {"zed": 0, "shy": 2}


@pytest.mark.parametrize("options", ["--model level", "--model id", "--pass-at 0", "--pass-at 1,x", "--pass-at="])
def test_refusals(grade, options):
    ended = grade(*options.split())
    assert (ended.status, ended.out) == (2, "")
    assert options[:7] in ended.err


def test_the_chance_against_all_draws():
    for samples, right, draws in itertools.product(range(6), range(6), range(1, 7)):
        if right <= samples and draws <= samples:
            drawn = list(itertools.combinations(range(samples), draws))
            assert models._chance(samples, right, draws) == pytest.approx(
                np.mean([min([*one, 9]) < right for one in drawn])
            )


@pytest.mark.parametrize(("boards", "samples", "skill"), [(30, 1, 0.5), (100, 1, 0.1), (100, 8, 0.3), (300, 4, 0.9)])
def test_intervals_cover_about_95_percent(boards, samples, skill):
    """Boards differ in difficulty, for both models alike. The second is right four fifths as often."""
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(1000):
        chances = rng.beta(2 * skill, 2 * (1 - skill), boards)
        first, second = rng.binomial(samples, [chances, 0.8 * chances]) / samples
        estimates = {
            skill: models._estimate("", first, 0),
            -0.2 * skill: models._estimate("", second - first, -1),
        }
        covered.append([estimate["low"] <= truth <= estimate["high"] for truth, estimate in estimates.items()])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.025)


def test_samples_that_are_all_alike_do_not_narrow_the_intervals():
    """As at temperature 0."""
    answers = [
        {"id": name, "moves": moves, "m": model} for model in "xy" for name, moves in zip("abc", ["LU", "L", "L"])
    ]
    once, often = (batch2048.report(batch2048.grade(BOARDS, answers * n), model="m")["models"] for n in (1, 16))
    assert often.equals(once)


def test_models_in_folders_and_replies_in_an_arrow_table(cli):
    replies = pa.table({"id": ["a"], "moves": [["L", "Answer: LU"]]})
    assert list(batch2048.grade(BOARDS, replies, extract=True)["verdict"][:2]) == ["worse", "optimal"]
    for name in "xy":
        Path("runs", f"model={name}").mkdir(parents=True)
        pq.write_table(replies, f"runs/model={name}/part.parquet")
    assert list(batch2048.grade(BOARDS, "runs", extract=True, model="model")["model"]) == list("xxyyxxyy")


def test_an_id_that_was_padded_or_became_a_float_is_the_same_board(cli):
    boards = [{"id": "7", "board": [[2, 2], [4, 0]]}]
    answers = [{"id": name, "moves": "LU", "m": f"m{name}"} for name in ("7", "7.0", " 7")]
    ended = cli("grade", write_jsonl("b.jsonl", boards), write_jsonl("a.jsonl", answers), "--model", "m", "--json", "-")
    assert [(model["boards"], model["missing"]) for model in json.loads(ended.out)["models"]] == [(1, 0)] * 3
    report = batch2048.report(batch2048.grade(boards, answers), model="m")
    assert list(report["models"]["pass_at_1_value"]) == [1] * 3
