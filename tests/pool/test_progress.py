"""The bar, on a terminal and in a notebook."""

import io
import logging
import re
import sys

import pytest

from batch2048 import solve_many
from batch2048.errors import notice
from batch2048.runner import progress
from batch2048.runner.progress import ProgressBar
from tests.support import ENDLESS, ROOT, SAMPLE, write_jsonl


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def lines(self):
        """As they look in the end."""
        shown = []
        for line in self.getvalue().split("\n"):
            visible = ""
            for written in line.split("\r"):
                visible = written + visible[len(written) :]
            shown.append(visible.strip())
        return shown


class Enough(Exception):
    pass


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_long_board_is_named_and_a_time_limit_is_suggested_once(monkeypatch, caplog, jobs):
    named = re.compile(r"'endless' for \d+ s: tile (\d+), bound (\d+)")

    class UntilNamedTwice(Terminal):
        def write(self, text):
            super().write(text)
            if named.search(text) and len(named.findall(self.getvalue())) == 2:
                raise Enough

    monkeypatch.setattr(progress, "LONG_SECONDS", 0.1)
    monkeypatch.setattr(sys, "stderr", UntilNamedTwice())
    with pytest.raises(Enough):
        solve_many([{"board": SAMPLE}, ENDLESS], jobs=jobs)
    tile, bound = map(int, named.search(sys.stderr.getvalue()).groups())
    assert 1024 < tile <= bound <= sum(map(sum, ENDLESS["board"]))
    assert caplog.text.count("the board 'endless' has run") == caplog.text.count("time_limit=60") == 1


def test_no_time_limit_is_suggested_beside_one(cli, monkeypatch):
    monkeypatch.setattr(progress, "LONG_SECONDS", 0)
    ended = cli("solve", write_jsonl("in.jsonl", [ENDLESS]), "--time-limit", 0.6, "-j", 1, "-q")
    assert (ended.status, ended.err) == (1, "")


def test_a_notice_has_a_line_to_itself(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(logging.getLogger("batch2048"), "handlers", [logging.StreamHandler(terminal)])
    bar = ProgressBar(quiet=False)
    notice("short")
    bar.advance(5, 5)
    bar.close()
    said, drawn, last = terminal.lines()
    assert (said, "5/5" in drawn, last) == ("short", True, "")


def test_a_notebook_shows_a_bar_unless_it_is_quiet(tmp_path, monkeypatch):
    manager = pytest.importorskip("jupyter_client.manager")
    for variable in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))

    def shown(cell):
        messages = []
        reply = client.execute_interactive(cell, output_hook=messages.append, timeout=200)
        assert reply["content"]["status"] == "ok", reply["content"]
        return "".join(message["content"]["text"] for message in messages if message["msg_type"] == "stream")

    with manager.run_kernel(cwd=ROOT, startup_timeout=200) as client:
        assert shown("import batch2048; batch2048.solve_many('data/games.csv', quiet=True);") == ""
        bar = shown("batch2048.solve_many('data/games.csv', jobs=2, split='always');")
    assert re.search(r"100%.*200/200 .* boards/s", bar)
