import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from batch2048.cli import compare
from batch2048.reports.document import Cases
from batch2048.reports.document.terminal import as_text
from batch2048.reports.scoreboard import Scoreboard
from batch2048.reports.summary import summarize
from batch2048.reports.tally.stored import tally_of
from tests.reports.tables import compared, summary, tallied
from tests.support import posix_only, write_jsonl


def written(*tables):
    return b"".join(Scoreboard(tallied(*tables, verdicts=True)).csv_lines({})).decode()


@posix_only
def test_a_folder_of_sources(cli):
    write_jsonl("in.jsonl", [{"id": "one", "board": [[2]]}, {"id": "two", "board": [[4]]}])
    sources = {
        "right": "print(tile)",
        "wrong": "print(2)",
        "chatty": "print('tile:', tile)",
        "dies": "print(4 if tile == '2' else 1 / 0)",
    }
    Path("class").mkdir()
    for name, source in sources.items():
        Path(f"class/{name}.py").write_text(f"input(); tile = input().strip(); {source}")
    Path("class/late.swift").touch()
    outputs = ["--verdicts", "verdicts.csv", "--json", "out.json", "--html", "page.html"]
    ended = cli("compare", "in.jsonl", "--solvers", "class", *outputs)
    assert ended.status == 1
    assert Path("verdicts.csv").read_text().splitlines() == [
        "solver,verdict,passed,one,two,cause",
        "chatty,WA,0,WA,WA,",
        "dies,WA,0,WA,RE,",
        "right,AC,2,AC,AC,",
        "wrong,WA,1,AC,WA,",
        "late,NR,0,,,",
    ]
    assert "wrong WA 1/2" in " ".join(ended.out.split())
    assert json.loads(Path("out.json").read_text())["solvers"][-1]["first_failed"] == "two"
    assert ended.out.startswith("1 of 5 accepted, 3 WA, 1 NR.\n")
    assert "dies (depth 5): WA on one; RE on two" in ended.out
    assert not re.search("crashed|Speed|against", ended.out)
    for text in (ended.out, Path("page.html").read_text()):
        assert "class/late.swift is not run: it is no known source file" in text
    assert json.loads(Path("out.json").read_text())["not_run"][0]["path"] == "class/late.swift"


def test_a_board_is_shown_once_with_all_who_failed_on_it():
    # The last board is the only one for c and d, and far from the first or smallest for a and b.
    status = ["ok", "timeout", "ok", "ok", "crashed"] * 29 + ["ok", "timeout", "ok", "timeout", "crashed"]
    tiles = [8, None, 4, 4, None] * 29 + [8, None, 8, None, None]
    errors = [None, "too slow", None, "too slow", "does not compile: typo"]
    rows = compared(dict.fromkeys("abcde", np.ones(30)), status=status, max_tile=tiles, error=errors)
    for document in summary(rows[:100], rows[100:]), summarize(tally_of([rows])):
        parts = document.parts_for("page")
        cases, *slowest = [part.content for part in parts if isinstance(part, Cases)]
        assert not any(case.board for listed in slowest for case in listed)
        assert len({case.id for case in cases}) == len(cases)
        assert (cases[0].id, cases[0].board) == ("e", None)
        assert cases[-1].stories[0].endswith("a, c say 8; the true answer is 4, by L")
        assert cases[-1].stories[1:] == ["b, d, timeout: too slow"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("", "--solvers DIR"),
        ("--solver fast --fail-if-slower 5", "needs a second --solver"),
        ("--solver fast --solver backtrack --fail-if-slower nan", "not a percentage"),
        ("--solver fast --verdicts out.csv -o out.csv", "share one file"),
    ],
)
def test_refusals(cli, options, said):
    ended = cli("compare", "-", *options.split(), stdin="1\n2\n")
    assert ended.status == 2
    assert said in ended.err


def test_every_verdict():
    status = ["invalid", "ok", "timeout", "memory", "crashed", "crashed", "ok"]
    errors = [None] * 4 + ["exit status 1", "does not compile: a.c:1", None]
    rows = compared({"a": np.ones(7)}, status=status, error=errors, max_tile=[4] * 6 + [8])
    assert written(rows[:3], rows[3:]).splitlines()[1] == "a,TLE,1,,AC,TLE,MLE,RE,CE,WA,"


def test_names_stay_text_in_a_spreadsheet():
    text = written(compared({"=a": np.ones(2)}, id=["@b", 'c,"\r']))
    header, row = csv.reader(text.split("\n")[:2])
    assert (header[3:-1], row[0]) == (["'@b", 'c,"\r'], "'=a")


def test_many_boards_give_one_line_a_solver():
    tiles = np.full((50_000, 2), 4)
    tiles[:, 0], tiles[43_210, 1] = 2, 8
    rows = compared({"a": np.ones(50_000), "b": np.ones(50_000)}, max_tile=tiles.ravel(), moves="L")
    text = as_text(summary(rows, verdicts=True))
    assert "a WA 0/50,000 1 s b WA 49,999/50,000 1 s" in " ".join(text.split())
    assert "WA on 0, 1, 2, 3, 4 and 49,995 more" in text
    assert "b (depth 5): WA on 43210\n" in text
    assert [line.count(",") for line in written(rows).splitlines()] == [50_003] * 3


@posix_only
def test_a_submission_that_is_not_run_fails_the_run_but_a_readme_does_not(cli):
    Path("class").mkdir()
    Path("class/ann.py").write_text("input(); print(input())")
    Path("class/README.md").touch()
    Path("class/.DS_Store").touch()
    command = "compare", "-", "--solvers", "class"
    assert cli(*command, "--verdicts", "-", stdin="1\n2\n")[:2] == (0, "solver,verdict,passed,1,cause\nann,AC,1,AC,\n")
    Path("class/bo.swift").touch()
    status, table, _ = cli(*command, "--verdicts", "-", stdin="1\n2\n")
    assert (status, table.splitlines()[-1]) == (1, "bo,NR,0,,")
    status, text, _ = cli(*command, stdin="1\n2\n")
    assert (status, "Not run (NR)\n  class/bo.swift: it is no known source file" in text) == (1, True)


@posix_only
def test_causes_are_named_in_the_file_the_json_and_the_summary(cli, entry, monkeypatch):
    monkeypatch.setattr(compare, "_CAUSE_SECONDS", 200)  # so that a busy machine names them too
    cli("generate", "--tricky", "-o", "tests/")
    solvers = [f"--solver={entry(mistake)}" for mistake in ("none", "merges_again", "one_too_few")]
    ended = cli("compare", "tests", *solvers, "--verdicts", "verdicts.csv", "--json", "out.json")
    causes = ["", "merges-twice", "depth-4"]
    assert [line.rpartition(",")[2] for line in Path("verdicts.csv").read_text().splitlines()] == ["cause", *causes]
    assert [solver["cause"] for solver in json.loads(Path("out.json").read_text())["solvers"]] == causes
    assert re.search(r"(?m)^ +one_too_few +WA .* depth-4$", ended.out)
    assert re.search(r"Likely causes\n  one_too_few: .*depth 4", cli("compare", "tests", solvers[2]).out)
