import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from batch2048 import compare, solve_many
from tests.solvers.users.direct import linux_only, misbehaving, run, tiles, write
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


SPARE_NUMBERS = {
    "before its answer": "print(64, flush=True)",
    "before some work": "print(64, flush=True); sum(range(10**6))",
    "before a sleep": "print(64, flush=True); time.sleep(0.2)",
    "before a wait": "print(64, flush=True); __import__('select').select([], [], [], 0.05)",
    "and then it hangs": "print(4, flush=True); time.sleep(0.05); print(64, flush=True); time.sleep(999)",
}


@linux_only
@pytest.mark.parametrize("fault", SPARE_NUMBERS.values(), ids=SPARE_NUMBERS)
@pytest.mark.parametrize("command", ["{}", "sh -c '{}; true'", "sh -c 'cat | {} | cat'"])
def test_a_spare_number_costs_its_row_and_shifts_no_answer(fault, command):
    program_itself = misbehaving("stream", fault).partition(":")[2]
    rows = run("s=stream:" + command.format(program_itself), [[[tile]] for tile in (2, 4, 8, 16, 4, 32)])
    assert [row.tile if row.status == "ok" else row.verdict for row in rows] == [2, "WA", 8, 16, "WA", 32]


@linux_only
def test_nor_does_one_of_an_event_loop():
    code = """
        let lines = 0;
        require("readline").createInterface({ input: process.stdin }).on("line", tile => {
            if (++lines % 2) return;
            console.log(tile);
            if (tile == 4) setTimeout(() => console.log(64), 30);
        });
        """
    write({"mine.js": code})
    assert [row.verdict for row in run(f"s=stream:{program('node')} mine.js")] == ["AC", "WA", "AC"]


@linux_only
def test_nor_does_one_before_a_lock_while_a_helper_waits_for_a_file():
    code = """
        import os, sys, threading
        threading.Thread(target=os.read, args=(os.pipe()[0], 1), daemon=True).start()
        for _ in sys.stdin:
            tile = input()
            if tile == "4": print(64, flush=True); threading.Event().wait(0.05)
            print(tile, flush=True)
        """
    assert [row.verdict for row in run(stream(code))] == ["AC", "WA", "AC"]


@linux_only
def test_nor_does_a_greeting():
    spec = stream("import sys\nprint(1, flush=True)\nfor _ in sys.stdin: print(input(), flush=True)")
    assert [row.verdict for row in run(spec)] == ["WA"] * 3


def test_a_stream_that_is_never_seen_waiting_is_still_answered():
    code = """
        import os, time
        os.set_blocking(0, False)
        while True:
            try: print(int(os.read(0, 99).split()[1]), flush=True)
            except BlockingIOError: time.sleep(0.001)
        """
    assert tiles(stream(code)) == [2, 4, 8]


@pytest.mark.parametrize("helper", ["subprocess.Popen(['sleep', '999'])", "Timer(999, int).start()"])
def test_a_stream_with_a_sleeping_helper_is_kept(helper):
    code = f"import os, subprocess, sys\nfrom threading import Timer\n{helper}\n"
    assert len(set(tiles(stream(code + "for _ in sys.stdin: input(); print(os.getpid(), flush=True)")))) == 1


@linux_only
@pytest.mark.parametrize("wait", ["select.select([0], [], [], 0.5)[0]", "poll.poll(60_000)", "epoll.poll(60)"])
def test_so_is_one_that_waits_for_its_input_with_a_timeout(wait):
    code = f"""
        import os, select
        poll, epoll = select.poll(), select.epoll()
        poll.register(0, select.POLLIN)
        epoll.register(0, select.EPOLLIN)
        while True:
            if {wait}:
                os.read(0, 99) or os._exit(0)
                print(os.getpid(), flush=True)
        """
    assert len(set(tiles(stream(code)))) == 1


def test_so_is_one_whose_threads_take_turns_at_reading():
    code = """
        import itertools, os
        from concurrent.futures import ThreadPoolExecutor
        def answer(): input(); input(); print(os.getpid(), flush=True)
        for pool in itertools.cycle([ThreadPoolExecutor(1), ThreadPoolExecutor(1)]): pool.submit(answer).result()
        """
    assert len(set(tiles(stream(code), [[[2]]] * 6))) == 1


def test_a_stream_may_tidy_up_when_its_input_ends():
    """It has a moment for that, and waiting for a core doesn't use it up."""
    spec = "s=stream:sh -c 'while read size && read tile; do echo $tile; done; echo done >> profile'"
    assert tiles(spec) == [2, 4, 8]
    assert Path("profile").read_text() == "done\n" * 2  # after the first trial too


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
