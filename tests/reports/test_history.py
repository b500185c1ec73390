"""The summary of a history. How a range becomes solvers is tested with the solvers."""

import json
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest

from batch2048.reports.compared import Compared
from batch2048.reports.document import Timeline
from batch2048.reports.document.markdown import as_markdown
from batch2048.reports.document.page import as_html
from batch2048.reports.document.terminal import as_text
from batch2048.reports.summary import summarize
from batch2048.reports.tally.stored import tally_of
from batch2048.runner.saving.journal import Journal
from batch2048.solvers.choosing.history import Revision
from tests.reports.tables import compared, tallied
from tests.support import posix_only, program, write_jsonl

BOARDS = 60


def history(seconds, percent=None, subject="Subject", by=(), **columns):
    """Of revisions that take so long on each board."""
    revisions = [Revision("sol", f"sol@{n:07}", f"{n:040}", f"{subject} {n}") for n in range(len(seconds))]
    times = {revision.solver: np.full(BOARDS, each) for revision, each in zip(revisions, seconds)}
    rows = compared(times, moves="L", **columns)
    cut = 20 * len(seconds)
    tally = tallied(rows[:cut], rows[cut:], by=by, verdicts=True)
    return Compared(tally, percent, revisions).document()


def steps(document):
    speeds = [revision["speed"] for revision in document.data["history"]["revisions"]]
    return [speed and (int(speed["against"][-7:]), round(speed["ratio"], 2)) for speed in speeds]


def test_a_step_back_is_slower_though_it_beats_the_first_revision():
    document = history([4.0, 1.0, 1.8, 1.8], percent=5)
    assert steps(document) == [None, (0, 4), (1, 0.56), (2, 1)]
    assert document.data["history"]["first_slower"] == f"{2:040}"
    assert document.data["gate"] == {"percent": 5, "passed": False, "too_slow": ["sol@0000002"]}
    headline, answer, *_ = as_text(document).split("\n\n")
    assert headline == "4 revisions of sol. None is wrong. First slower: 0000002."
    assert answer.splitlines() == [
        "First slower: 0000002 Subject 2",
        "  it takes 1.8 times as long as sol@0000001",
        "  the 95% interval is 1.77 to 1.84 times",
    ]


def test_saved_rows_are_set_against_the_same_revisions():
    names = ["sol@0000000", "sol@0000001", "sol@000000a", "sol", "other"]
    times = {name: np.full(BOARDS, each) for name, each in zip(names, [4.0, 1.0, 0.1, 1.8, 2.0])}
    rows = compared(times, max_tile=[4, 4, 8, 4, 4])
    document = summarize(tally_of([rows[:3], rows[3:101], rows[101:]]))
    speeds = [solver["speed"] for solver in document.data["solvers"][1:]]
    assert [speed["against"] for speed in speeds] == ["sol@0000000", "sol@0000001", "sol@0000001", "sol@0000000"]
    assert [speed["verdict"] for speed in speeds] == ["faster", "can't tell", "slower", "faster"]
    assert {speed["boards"] for speed in speeds} == {BOARDS}
    assert "Speed against the last right revision before it" in as_text(document)


def test_a_wrong_revision_is_no_measure_and_one_that_does_not_compile_is_neither_wrong_nor_slower():
    faults = {"status": ["ok", "crashed", "ok", "ok"], "max_tile": [4, None, 8, 4]}
    document = history([1.0, None, 0.1, 1.0], 5, error=[None, "does not compile: typo", None, None], **faults)
    fields = document.data["history"]
    assert [revision["verdict"] for revision in fields["revisions"]] == ["AC", "CE", "WA", "AC"]
    assert (fields["first_wrong"], fields["first_slower"]) == (f"{2:040}", None)
    assert steps(document) == [None, None, (0, 10), (0, 1)]
    assert (document.data["gate"]["passed"], document.data["passed"]) == (True, False)
    [chart] = [part for part in document.parts if isinstance(part, Timeline)]
    assert list(chart.content["mark"]) == ["right", "wrong", "right"]


def test_a_gate_with_no_step_passes_only_where_nothing_changed():
    assert history([1.0], percent=5).data["gate"]["passed"]
    assert not history([1.0, 1.0], percent=5, max_tile=[8, 4]).data["gate"]["passed"]


def test_a_revision_that_fails_only_its_last_board_is_no_measure_on_any():
    tiles = np.full((BOARDS, 3), 4)
    tiles[-1, 1] = 8
    assert steps(history([1.0, 0.5, 1.0], max_tile=tiles.ravel())) == [None, (0, 2), (0, 1)]


@pytest.mark.parametrize(("percent", "slower"), [(None, 2), (1, 1), (20, None)])
def test_a_step_must_be_over_five_percent_or_the_gates_figure(percent, slower):
    found = history([1.0, 1.04, 1.2], percent).data["history"]["first_slower"]
    assert found == (slower and f"{slower:040}")


def test_more_steps_need_more_confidence():
    assert history([1.0, 1.075]).data["history"]["first_slower"]
    assert not history([1.0] * 49 + [1.075]).data["history"]["first_slower"]


def test_groups_are_set_against_the_same_revision():
    groups = history([4.0, 1.0, 2.0], by=["size"]).data["by"]["size"]
    assert [group["speed"] and group["speed"]["ratio"] for group in groups] == [None, 4, 0.5]


def test_subjects_stay_text():
    document = history([1.0, 2.0], subject="<script>@all\x1b")
    assert "<script" not in as_html(document, "title")
    assert "`<script>@all\\x1b`" in as_markdown(document, "title")
    assert "\x1b" not in as_text(document)


def test_what_is_kept_grows_with_the_revisions_and_not_with_their_pairs():
    def size(revisions):
        rows = compared({f"sol@{number:07}": np.ones(200) for number in range(revisions)})
        return len(pickle.dumps(tallied(rows, verdicts=True, sampling=True)))

    assert size(50) < 5 * size(10)


@pytest.fixture
def commit(cli):
    def git(*words):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.invalid"]
        return subprocess.run([program("git"), *identity, *words], check=True, capture_output=True, text=True).stdout

    def commit(subject, file="sol.py", text=""):
        Path(file).write_text(text)
        git("add", file)
        git("commit", "-m", subject)
        return git("rev-parse", "HEAD").strip()

    git("init")
    write_jsonl("in.jsonl", [{"board": [[2**power]]} for power in range(1, 4)])
    return commit


@posix_only
def test_a_real_history(cli, commit):
    right = "input(); print(input())\n"
    first = commit("Start", text=right)
    commit("Explain", "README")
    typo = commit("Make a typo", text="print(")
    wrong = commit("Say 2", text="input(); input(); print(2)")
    Path("sol.py").write_text("import time; time.sleep(9); " + right)
    options = ["--time-limit", 1, "--json", "out.json", "--html", "page.html"]
    ended = cli("compare", "in.jsonl", f"--solver=sol.py@{first}..", *options)
    fields = json.loads(Path("out.json").read_text())["history"]
    assert [(each["commit"], each["verdict"]) for each in fields["revisions"]] == [
        (first, "AC"),
        (typo, "CE"),
        (wrong, "WA"),
        ("working tree", "TLE"),
    ]
    assert (ended.status, fields["first_wrong"]) == (1, wrong)
    assert fields["first_slower"] in (wrong, "working tree")  # the former only by a machine's freak
    assert ended.out.split("\n\n")[1].startswith(f"First wrong: {wrong[:7]} Say 2\n")
    assert "it says 2; the true answer is 4, with no move\n    4\n" in ended.out
    assert Path("page.html").read_text("utf-8").count("<svg") == 1


@posix_only
def test_a_history_is_resumed(cli, commit, monkeypatch):
    first = commit("Start", text="input(); print(input())")
    wrong = commit("Say 2", text="input(); input(); print(2)")
    command = "compare", "in.jsonl", f"--solver=sol.py@{first}..HEAD", "-o", "out.csv", "--jobs", 1, "--json", "-"
    save = Journal.save

    def save_and_stop(journal, *arguments):
        save(journal, *arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "save", save_and_stop)
        assert "--resume" in cli(*command).err
    ended = cli(*command, "--resume")
    assert "from the beginning" not in ended.err
    assert json.loads(ended.out)["history"]["first_wrong"] == wrong


@posix_only
def test_a_history_beside_another_solver_but_not_beside_another_history(cli, commit):
    first = commit("Start", text="input(); print(input())")
    commit("Say 2", text="input(); input(); print(2)")
    ended = cli("compare", "in.jsonl", "--solver=fast", f"--solver=sol.py@{first}..", "--solver=backtrack")
    assert "Revisions\n" in ended.out
    assert "Speed against fast\n" in ended.out
    refused = cli("compare", "in.jsonl", f"--solver=a=sol.py@{first}..", f"--solver=b=sol.py@{first}..")
    assert (refused.status, "one history at a time" in refused.err) == (2, True)
