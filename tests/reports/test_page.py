"""The HTML page, as a real browser builds it."""

import html
import os
import subprocess
from html.parser import HTMLParser
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import batch2048
from batch2048.inputs.result_files import read_tables
from batch2048.reports.compared import Compared
from batch2048.reports.document.page import as_html
from batch2048.reports.summary import summarize
from batch2048.reports.tally import Tally
from batch2048.reports.tally.stored import tally_of
from batch2048.solvers.choosing.history import Revision
from tests.reports.tables import compared, summary, table, tallied
from tests.support import COMMAND, ROOT, SAMPLE, as_text, posix_only, program, random_board, write_jsonl

ATTACK = "</td><script>document.title='run'</script><img src=x>$\\x$"
OFFLINE = (
    "--disable-gpu --disable-quic --no-first-run --disable-sync "
    "--disable-background-networking --disable-component-update"
)


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.charts, self.in_chart = [], False  # the texts of each
        flags = ["--headless", *OFFLINE.split(), f"--user-data-dir={Path('profile').resolve()}", "--dump-dom"]
        flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        browser = program("chromium", "chromium-browser", "google-chrome")
        self.feed(
            subprocess.run(
                [browser, *flags, Path(file).resolve().as_uri()], capture_output=True, check=True, timeout=120
            ).stdout.decode()
        )

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "svg":
            self.charts.append([])
            self.in_chart = True
        self.links += [value for name, value in attributes if name.endswith(("src", "href")) and value[0] != "#"]

    def handle_endtag(self, tag):
        self.in_chart &= tag != "svg"

    def handle_data(self, text):
        if self.in_chart:
            self.charts[-1].append(text.strip())
        self.texts += [text.strip()] * bool(text.strip())


@posix_only
def test_the_page_of_a_comparison(cli):
    write_jsonl("in.jsonl", [{"id": ATTACK, "board": SAMPLE}, {"board": [[2]]}])
    Path("noisy.py").write_text(f"def f(board, depth):\n  assert len(board) > 1, {ATTACK!r}\n  return 8")
    name = "<script>$\\x$"
    cli("compare", "in.jsonl", "--solver", "fast", "--solver", f"{name}=py:noisy.py:f", "--html", "page.html")
    page = Page("page.html")
    assert not {"script", "img", "link", "iframe"} & set(page.tags)
    assert page.links == []
    assert page.tags.count("svg") == 1
    text = "|".join(page.texts) + "|"
    assert "|fast|2|0|0|0|" in text
    assert f"|{name}|0|1|0|1|" in text
    assert f"|{ATTACK}|at depth 5|{name} says 8; the true answer is 16, by L|2|2|2|4|4|4|8|8|8|" in text
    assert f"AssertionError: {ATTACK}" in text


def test_a_page_with_nothing_solved(cli):
    cli("solve", "-", "-o", "out.csv", stdin="board\n100\n")
    assert cli("report", "out.csv", "--html", "page.html").status == 1
    assert "1 board: 1 invalid." in Page("page.html").texts


def test_a_million_rows_stay_under_two_megabytes(cli):
    records = [{"id": "x" * 5000, "board": [[2**32] * 32] * 32, "expected": 1, "depth": depth} for depth in range(12)]
    records += [{"board": random_board(size, size), "depth": depth} for size in range(1, 33) for depth in range(4)]
    batch2048.solve_many(records).to_csv("out.csv", index=False)
    varied, rng, tally = next(read_tables("out.csv")), np.random.default_rng(1), Tally(pairing=True)
    table = pa.concat_tables([varied, varied.take(np.full(100_000, 12))])
    columns = dict(zip(table.column_names, table.columns))
    columns["id"] = varied["id"].to_pylist() + list(map(str, range(100_000)))
    rows = pa.table(columns).take(np.arange(len(table)).repeat(10))
    own = {"solver": [f"s{solver}" for solver in range(10)] * len(table), "seconds": rng.lognormal(-8, 3, len(rows))}
    tally.add(pa.table(dict(zip(rows.column_names, rows.columns)) | own))
    document = summarize(tally)
    assert len(as_html(document, "title").encode()) < 2_000_000
    assert document.data["rows"] > 1_000_000


def test_fifty_solvers_are_all_on_the_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(1)
    names = [f"_s{number}" for number in range(50)]  # matplotlib would leave such a name out of a legend
    document = summary(compared({name: rng.lognormal(-5, 1, 700) for name in names}))
    Path("page.html").write_text(as_html(document, "title"), "utf-8")
    page = Page("page.html")
    [legend] = page.charts
    assert set(names) <= set(legend)
    assert "|_s49|700|0|0|0|" in "|".join(page.texts)
    assert Path("page.html").stat().st_size < 2_000_000


def measured(pages, widths, expression):
    """For each page, in a frame of each width. The expression has the `page`, and `all(selector)`."""
    script = f"""
        const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
        document.getElementById(this.name).textContent = ({expression});
        """
    frames = [
        f'<p id="p{number}"></p><iframe name="p{number}" width="{width}" onload="{html.escape(script)}" '
        f'srcdoc="{html.escape(page)}"></iframe>'
        for number, (page, width) in enumerate(product(pages, widths))
    ]
    Path("frames.html").write_text("".join(frames), "utf-8")
    return Page("frames.html").texts


def test_nothing_lies_to_the_side(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seconds = {"sol@" + digit * 40: np.ones(30) for digit in "ab"}
    rows = compared(seconds, max_tile=[4, 8], moves="L", board=as_text([[1024] * 20] * 20), size=20)
    revisions = [Revision("sol", name, name, "word " * 50) for name in seconds]
    history = Compared(tallied(rows, verdicts=True), 5, revisions).document()
    documents = summary(rows, percent=5, verdicts=True), summary(rows, percent=5, by=["size"]), history
    beyond = """
        all('details').forEach(details => details.open = true),
        (all('td').length >= 400) + ' ' +
        all('td, span, svg').filter(cell => cell.getBoundingClientRect().right > page.body.clientWidth).length
        """
    pages = [as_html(document, "title") for document in documents]
    assert measured(pages, [390, 1280], beyond) == ["true 0"] * 6


def test_a_class_has_one_line_a_solver_and_bad_rows_are_folded_behind_the_totals(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    large = {"board": as_text([[2] * 20] * 20), "size": 20, "moves": "L"}
    of_a_class = summary(
        compared(dict.fromkeys("abcdefg", np.ones(40)), max_tile=[4] + [8] * 6, **large), verdicts=True
    )
    of_a_dataset = summarize(tally_of([table(700, status=["timeout"] + ["ok"] * 99, seconds=1e-6, **large)]))
    outline = """[
        all('h2')[0].textContent,
        all('details:not([open]) .board').length,
        all('.list')[0].offsetHeight < 500,
    ]"""
    pages = [as_html(document, "title") for document in (of_a_class, of_a_dataset)]
    assert measured(pages, [1280], outline) == ["Verdicts,6,true", "Largest tile,7,true"]
    assert "<svg" not in pages[0]


def test_rectangles_targets_and_groups(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = table(2, board="2 2 4/0 4 8", status=["timeout", "ok"], reached=[None, True], kind=ATTACK, seconds=1.0)
    Path("page.html").write_text(as_html(summarize(tally_of([rows], ["kind"])), "title"), "utf-8")
    page = Page("page.html")
    assert "script" not in page.tags
    assert "1 reached the target" in "|".join(page.texts)
    assert "|2|2|4|4|8|" in "|".join(page.texts)
    assert "Largest tile by kind" in page.texts


@pytest.mark.parametrize("settings", [b"text.usetex: True\nfont.size: 90\nbackend: nonesuch", b"\xff\xfe"], ids=len)
def test_the_users_own_matplotlib_settings_change_nothing(cli, settings):
    results = ROOT / "tests/released/1/results.csv"
    status = cli("report", results, "--html", "plain.html").status
    Path("matplotlibrc").write_bytes(settings)
    notebook = {"MPLBACKEND": "module://matplotlib_inline.backend_inline", "MATPLOTLIBRC": os.getcwd()}
    done = subprocess.run(
        [*COMMAND, "report", results, "--html", "page.html"], env=os.environ | notebook, capture_output=True
    )
    assert (done.returncode, done.stderr) == (status, b"")
    assert Path("page.html").read_bytes() == Path("plain.html").read_bytes()


def test_the_page_of_grades(cli):
    write_jsonl("boards.jsonl", [{"id": "a", "board": SAMPLE}])
    write_jsonl("answers.jsonl", [{"id": "a", "moves": moves, "model": ATTACK} for moves in ("left", "up")])
    assert cli("grade", "boards.jsonl", "answers.jsonl", "--by", "model", "--html", "page.html").status == 1
    page = Page("page.html")
    assert "svg" in page.tags
    assert not {"script", "img"} & set(page.tags)
    assert "|2|1|50.0%|" in "|".join(page.texts)
