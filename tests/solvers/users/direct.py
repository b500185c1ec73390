"""Users' solvers, run with no runner."""

import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

from batch2048.board.boards import Boards
from batch2048.solvers.choosing.specs import prepared, solver_from
from batch2048.solvers.interface import STATUSES
from batch2048.solvers.on_the_spot import solve_now
from batch2048.solvers.users.verdicts import verdict_of
from tests.support import program

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems say less about a process")

# Each of these solvers answers a 1 × 1 board with its tile. The middle board makes it misbehave.
BOARDS = [[[2]], [[4]], [[8]]]
_IMPORTS = "import os, subprocess, sys, time\n"
TEMPLATES = {
    "cmd": "tile = int(sys.stdin.read().split()[1])\nif tile == 4:\n{}\nprint(tile)\n",
    "stream": "for _ in sys.stdin:\n  tile = int(input())\n  if tile == 4:\n{}\n  print(tile, flush=True)\n",
    "py": "def f(board, depth):\n  if board == [[4]]:\n{}\n  return board[0][0]\n",
}


class Row(NamedTuple):
    status: str
    tile: int
    error: str | None
    seconds: float
    peak_mb: float

    @property
    def verdict(self):
        return verdict_of(self.status, self.error, True)


def misbehaving(kind, fault):
    Path("mine.py").write_text(_IMPORTS + TEMPLATES[kind].format(textwrap.indent(fault, "    ")))
    return "mine=py:mine.py:f" if kind == "py" else f"mine={kind}:{sys.executable} -S mine.py"


def run(spec, boards=BOARDS, depth=5, time_limit=60, memory_limit=None):
    solver = prepared(solver_from(spec, memory_limit))
    try:
        solved = solve_now(solver, Boards.from_lists(boards, depth), time_limit)
    finally:
        solver.release()
    statuses = [STATUSES[status] for status in solved["status"]]
    return list(map(Row, statuses, *(solved[field].tolist() for field in ("tile", "error", "seconds", "peak_mb"))))


def tiles(*arguments, **options):
    """The tile of each board, or its error."""
    return [row.error or row.tile for row in run(*arguments, **options)]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(textwrap.dedent(text), "utf-8")


def git(*words):
    command = [program("git"), "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run([*command, *words], check=True, capture_output=True, text=True).stdout.strip()


def commit(files=None, subject="a version"):
    """Of all that is in the folder. Returns its hash."""
    write(files or {})
    if not Path(".git").exists():
        git("init", "--initial-branch=main")
    git("add", ".")
    git("commit", "--allow-empty", "-m", subject)
    return git("rev-parse", "HEAD")


def version(spec):
    return prepared(solver_from(spec)).version
