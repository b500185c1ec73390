"""Helpers that the tests share."""

import csv
import io
import json
import math
import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from hypothesis import strategies as st

from batch2048.board import rules

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "batch2048"]
SAMPLE = [[2, 2, 2], [4, 4, 4], [8, 8, 8]]
MEASUREMENTS = ["nodes", "seconds", "peak_mb"]
PER_MOVE = ["best_left", "best_right", "best_up", "best_down"]

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="no ../shared")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX processes and signals")


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
    return found


def shared_cases(name):
    return [json.loads(line) for line in (SHARED / "cases" / name).read_text().splitlines()]


@st.composite
def boards(draw, max_size=5, largest_exponent=32):
    size, low = draw(st.integers(1, max_size)), draw(st.integers(0, largest_exponent - 4))
    tile = st.sampled_from([0, 0, *(1 << (low + step) for step in range(draw(st.integers(1, 5))))])
    return draw(st.lists(st.lists(tile, min_size=size, max_size=size), min_size=size, max_size=size))


def random_board(seed, size, fill=1.0, values=10):
    rng = random.Random(seed)
    return [[(rng.random() < fill) * 2 << rng.randrange(values) for _ in range(size)] for _ in range(size)]


def as_text(board):
    return "/".join(" ".join(map(str, row)) for row in board)


def breadth_first(board, depth):
    """The contract's answer from the plain rules, with no bound."""
    best, level, seen = (rules.largest_tile(board), ""), [(board, "")], {str(board)}
    while level and len(level[0][1]) < depth:
        following = []
        for before, moves in level:
            for move in rules.MOVES:
                after = rules.move(before, move)
                if str(after) not in seen:
                    seen.add(str(after))
                    following.append((after, moves + move))
                    if rules.largest_tile(after) > best[0]:
                        best = rules.largest_tile(after), moves + move
        level = following
    return best


def answers(frame):
    return list(zip(frame["max_tile"], frame["moves"]))


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def write_jsonl(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | options)


def wait_until(condition, seconds=120):
    """The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def is_running(pid):
    with suppress(psutil.Error):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def busy_children(pid, count, cpu_seconds=0.3):
    def found():
        with suppress(psutil.Error):
            busy = [child.pid for child in psutil.Process(pid).children() if child.cpu_times().user > cpu_seconds]
            return busy if len(busy) >= count else None

    return wait_until(found)


ENDLESS = {"id": "endless", "board": random_board(1, 20), "depth": 30}
INF = math.inf
