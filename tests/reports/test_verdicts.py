import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from batch2048.reports.document import Cases
from batch2048.reports.document.terminal import as_text
from batch2048.reports.scoreboard import Scoreboard
from batch2048.reports.summary import summarize
from batch2048.reports.tally import Tally
from batch2048.reports.tally.stored import tally_of
from tests.reports.tables import compared
from tests.support import posix_only, write_jsonl


def tallied(*tables):
    tally = Tally(pairing=True, verdicts=True)
    for rows in tables:
        tally.add(rows)
    return tally


def written(tally):
    return b"".join(Scoreboard(tally).csv_lines()).decode()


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
    table = ["solver,verdict,passed,one,two", "chatty,WA,0,WA,WA", "dies,WA,0,WA,RE", "right,AC,2,AC,AC"]
    assert (ended.status, Path("verdicts.csv").read_text().splitlines()) == (1, [*table, "wrong,WA,1,AC,WA"])
    assert "wrong WA 1/2 AC WA" in " ".join(ended.out.split())
    assert json.loads(Path("out.json").read_text())["solvers"][-1]["first_failed"] == "two"
    assert ended.out.startswith("1 of 4 accepted, 3 WA. Files or folders not run: 1.\n")
    assert "dies, RE: ZeroDivisionError" in ended.out
    assert not re.search("crashed|Speed|against", ended.out)
    for text in (ended.out, Path("page.html").read_text()):
        assert "class/late.swift: it is no known source file" in text
    assert json.loads(Path("out.json").read_text())["not_run"][0]["path"] == "class/late.swift"


def test_a_board_is_shown_once_with_all_who_failed_on_it():
    # The last board is the only one for c and d, and far from the first or smallest for a and b.
    status = ["ok", "timeout", "ok", "ok", "crashed"] * 29 + ["ok", "timeout", "ok", "timeout", "crashed"]
    tiles = [8, None, 4, 4, None] * 29 + [8, None, 8, None, None]
    errors = [None, "too slow", None, "too slow", "does not compile: typo"]
    rows = compared(dict.fromkeys("abcde", np.ones(30)), status=status, max_tile=tiles, error=errors)
    for tally, timeout in ((tallied(rows[:100], rows[100:]), "TLE"), (tally_of([rows]), "timeout")):
        parts = summarize(tally, comparing=True).parts_for("page")
        cases, *slowest = [part.content for part in parts if isinstance(part, Cases)]
        assert not any(case.board for listed in slowest for case in listed)
        assert len({case.id for case in cases}) == len(cases)
        assert (cases[0].id, cases[0].board) == ("e", None)
        assert cases[-1].stories[0].endswith("a, c say 8; the true answer is 4, by L")
        assert cases[-1].stories[1:] == [f"b, d, {timeout}: too slow"]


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
    assert written(tallied(rows[:3], rows[3:])).splitlines()[1] == "a,TLE,1,,AC,TLE,MLE,RE,CE,WA"


def test_names_stay_text_in_a_spreadsheet():
    text = written(tallied(compared({"=a": np.ones(2)}, id=["@b", 'c,"\r'])))
    header, row = csv.reader(text.split("\n")[:2])
    assert (header[3:], row[0]) == (["'@b", 'c,"\r'], "'=a")


def test_many_boards_are_shown_by_those_that_decide():
    tiles = np.full((50_000, 2), 4)
    tiles[:, 0], tiles[43_210, 1] = 2, 8
    tally = tallied(compared({"a": np.ones(50_000), "b": np.ones(50_000)}, max_tile=tiles.ravel(), moves="L"))
    header, _, row, note = as_text(summarize(tally, comparing=True)).split("\n\n")[1].splitlines()[1:]
    assert (header.split()[-1], row.split()[:3], row.split()[-1]) == ("43210", ["b", "WA", "49,999/50,000"], "WA")
    assert len(header) <= 120
    assert "more boards" in note
    assert [line.count(",") for line in written(tally).splitlines()] == [50_002] * 3
