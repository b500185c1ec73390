import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from batch2048 import compare, solve_many
from tests.solvers.users.direct import misbehaving, run, tiles, write
from tests.support import COMMAND, ROOT, posix_only, program, random_board

pytestmark = posix_only


def stream(code, *words):
    write({"mine.py": code})
    return " ".join([f"s=stream:{sys.executable} -S -E mine.py", *words])


def test_one_process_serves_many_boards():
    spec = stream("import os, sys\nfor _ in sys.stdin: input(); print(os.getpid(), flush=True)")
    assert len(set(tiles(spec, [[[2]]] * 500))) == 1


def test_a_compiled_stream_gets_each_board_at_its_own_depth():
    source = (ROOT / "scripts/contest.cpp").read_text().replace("std::printf(", "std::setbuf(stdout, nullptr), printf(")
    Path("contest.cpp").write_text(source)
    subprocess.run([program("g++"), "-O1", "contest.cpp", "-o", "contest"], check=True)
    records = [{"board": random_board(seed, 1 + seed % 20, values=4), "depth": seed % 4} for seed in range(300)]
    streamed = solve_many(records, solver="c=stream:./contest {depth}", jobs=2)
    assert list(streamed["max_tile"]) == list(solve_many(records)["max_tile"])


@pytest.mark.parametrize(
    "code",
    [
        "import sys\nfor _ in sys.stdin: print(input())",
        "import sys\nfor _ in sys.stdin: print(input(), end='', flush=True)",
        "import sys\nfor tile in sys.stdin.read().split()[1::2]: print(tile, flush=True)",
    ],
    ids=["no flush", "no line break", "reads all first"],
)
def test_a_program_that_holds_back_its_answers_is_told_so(code):
    rows = run(stream(code), time_limit=1e6)
    assert [row.status for row in rows] == ["timeout"] * 3
    assert "must flush" in rows[0].error


def test_a_slow_program_is_not_accused_of_that():
    code = "import sys, time\nfor _ in sys.stdin: tile = input(); time.sleep(0.7); print(tile, flush=True)"
    assert tiles(stream(code), [[[4]]]) == [4]


def test_its_start_is_off_the_clock():
    spec = stream("import sys, time\ntime.sleep(1.5)\nfor _ in sys.stdin: print(input(), flush=True)")
    assert tiles(spec, time_limit=1.2) == [2, 4, 8]


def test_a_program_that_exits_after_a_board_is_started_again():
    assert tiles(stream("input(); print(input())")) == [2, 4, 8]


def test_a_line_too_many_is_not_taken_for_the_next_answer():
    fault = "print(4, flush=True); time.sleep(0.5); print(64, flush=True); time.sleep(999)"
    assert tiles(misbehaving("stream", fault)) == [2, 4, 8]


def test_a_stream_may_tidy_up_when_its_input_ends():
    spec = stream("import sys\nfor _ in sys.stdin: print(input(), flush=True)\nopen('profile', 'w').close()")
    for _ in range(20):  # it has only a moment, which a busy machine may not give it
        assert tiles(spec) == [2, 4, 8]
        if Path("profile").exists():
            break
    assert Path("profile").exists()


def test_more_streams_than_can_be_kept():
    records = [{"board": [[2]], "depth": depth} for depth in [*range(300), 0, 299]]
    spec = "s=stream:sh -c 'while read size && read tile; do echo {depth}; done'"
    assert list(solve_many(records, solver=spec, jobs=1)["max_tile"]) == [record["depth"] for record in records]


def test_the_judge_command_is_a_stream():
    boards = [random_board(seed, 1 + seed % 6) for seed in range(50)]
    judged = tiles(f"j=stream:{shlex.join(COMMAND)} judge --depth {{depth}}", boards, depth=3)
    assert judged == tiles("fast", boards, depth=3)


@pytest.mark.parametrize("kind", ["stream", "py", "function"])
def test_two_solvers_with_one_definition_share_no_process(kind):
    definitions = {
        "stream": stream("import os, sys\nfor _ in sys.stdin: input(); print(os.getpid(), flush=True)"),
        "py": "p=py:pid.py:f",
        "function": lambda board, depth: os.getpid(),
    }
    write({"pid.py": "import os\ndef f(board, depth): return os.getpid()"})
    frame = compare([[[2]]] * 6, {"a": definitions[kind], "b": definitions[kind]}, jobs=1)
    processes = frame.groupby("solver", observed=True)["max_tile"].unique()
    assert set(frame["status"]) == {"ok"}
    assert not set(processes["a"]) & set(processes["b"])
