"""--json and --markdown, and how the files are written. The page has test_page.py."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from batch2048.reports.document import Case, Cases, Document, Lines, Table
from batch2048.reports.document.markdown import as_markdown
from batch2048.reports.document.terminal import as_text
from tests.support import COMMAND, ROOT, posix_only

RESULTS = ROOT / "tests/released/1/results.csv"
COMMANDS = {
    "compare": [ROOT / "data/sample.csv", "--solver", "fast", "--solver", "backtrack"],
    "grade": [ROOT / "data/puzzles/puzzles.jsonl", ROOT / "data/puzzles/answers.jsonl", "--by", "player"],
    "report": [RESULTS],
    "diff": [RESULTS, RESULTS],
}


def everywhere(text):
    table = Table(text, [[text, "x"]], [text, "y"], note=text)
    return Document(text, [table, Lines(text, [text]), Cases(text, [Case(text, "", text, [text], [text])], True)])


@pytest.mark.parametrize("command", COMMANDS)
def test_every_format_tells_the_same(cli, command):
    ended = cli(command, *COMMANDS[command], "--json", "a.json", "--markdown", "a.md", "--html", "a.html")
    data = json.loads(Path("a.json").read_text(), parse_constant=pytest.fail)
    assert (data["command"], data["passed"]) == (command, ended.status == 0)
    assert ended.out.startswith(data["headline"])
    assert data["headline"] in Path("a.md").read_text("utf-8")
    assert data["headline"] in Path("a.html").read_text("utf-8")


@pytest.mark.parametrize("command", COMMANDS)
def test_standard_output_holds_the_json_alone(cli, command):
    ended = cli(command, *COMMANDS[command], "--json", "-")
    assert ended.err.startswith(json.loads(ended.out)["headline"])


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--json a --markdown a", "share one file"),
        ("--json - --markdown -", "only one output"),
        ("--markdown no/folder.md", "can't write there"),
    ],
)
def test_bad_outputs_are_refused_before_any_work(cli, command, options, said):
    ended = cli(command, *COMMANDS[command], *options.split())
    assert (ended.status, ended.out, os.listdir()) == (2, "", [])
    assert said in ended.err


def test_an_input_is_not_replaced(cli):
    Path("old.csv").write_bytes(RESULTS.read_bytes())
    assert "also an input" in cli("diff", "old.csv", RESULTS, "--json", "old.csv").err


@posix_only
def test_files_are_written_though_nobody_reads_the_summary(cli):
    status = cli("report", RESULTS).status
    unread, pipe = os.pipe()
    os.close(unread)
    done = subprocess.run([*COMMAND, "report", RESULTS, "--markdown", "a.md"], stdout=pipe)
    os.close(pipe)
    assert Path("a.md").read_text("utf-8").startswith("## batch2048 report")
    assert done.returncode == status


@pytest.mark.parametrize(
    "text",
    [
        *("<img>", "*a*", "_a_", "[a](b)", "~~a~~", "$a$", "&amp;", "#1", "GH-1", "@all", ":tada:", "a\\"),
        *("http://a.invalid", "www.a.invalid", "`", "a``b`", ">", "!", "a|b", "a\n#b"),
    ],
    ids=repr,
)
def test_markup_in_users_text_goes_into_code_spans(text):
    markdown = as_markdown(everywhere(text), text)
    spans = [span for _, span in re.findall(r"(`+)(?!`)(.+?)(?<!`)\1(?!`)", markdown)]
    assert len(spans) == 13
    assert all(text.replace("\n", "\\n") in span.replace("\\|", "|") for span in spans)
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in markdown.splitlines() if line.startswith("|")} == {3}


def test_markdown_leaves_plain_text_alone_unless_it_would_start_a_list():
    lines = ["one_too_few: 1.5 ms (95%) -> can't tell", "1. a", "- a", "---"]
    items = as_markdown(Document("", [Lines("", lines)]), "").splitlines()[-4:]
    assert items == [f"- {lines[0]}", "- `1.` a", "- `-` a", "- `---`"]


def test_no_text_is_endless():
    document = everywhere("x" * 10**6)
    assert len(as_text(document) + as_markdown(document, "")) < 200_000


def test_the_terminal_gets_no_control_codes():
    assert "\x1b" not in as_text(everywhere("\x1b[2J"))
