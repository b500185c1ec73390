import sys
import textwrap
from pathlib import Path

import psutil
import pytest

from batch2048 import solve_many
from tests.support import INF, SAMPLE, is_running, posix_only

pytestmark = posix_only

# The middle board misbehaves, and must cost only its own row.
BOARDS = [[[2]], [[4]], [[8]]]
PROGRAM = "import os, subprocess, sys, time\ntile = int(sys.stdin.read().split()[1])\nif tile == 4:\n{}\nprint(tile)\n"
FUNCTION = "import os, subprocess, sys, time\ndef f(board, depth):\n  if board == [[4]]:\n{}\n  return board[0][0]\n"


def solver_of(template, fault):
    Path("mine.py").write_text(template.format(textwrap.indent(fault, "    ")))
    return f"mine=cmd:{sys.executable} -S mine.py" if template == PROGRAM else "mine=py:mine.py:f"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("template", "fault", "status", "said"),
    [
        (PROGRAM, "time.sleep(999)", "timeout", "no answer in 2 s"),
        (PROGRAM, "os.close(1); os.close(2); time.sleep(999)", "timeout", "no answer"),
        (PROGRAM, "sys.stderr.write('x' * 10**6 + 'the end'); sys.exit(3)", "crashed", "exit status 3.*the end$"),
        (PROGRAM, "os.kill(os.getpid(), 11)", "crashed", "signal 11"),
        (PROGRAM, "while True: print('y' * 999)", "crashed", "flooding"),
        (PROGRAM, "print('the answer is')", "crashed", "not one number"),
        (PROGRAM, "sys.exit()", "crashed", "printed nothing"),
        (PROGRAM, "os.write(1, b'\\xff'); sys.exit()", "crashed", "not one number"),
        (PROGRAM, "os.kill(os.getppid(), 9); time.sleep(999)", "crashed", "signal 9"),
        (FUNCTION, "while True: pass", "timeout", "no answer"),
        (FUNCTION, "1 / 0", "crashed", "ZeroDivisionError"),
        (FUNCTION, "os._exit(7)", "crashed", "exit status 7"),
        (FUNCTION, "return '4'", "crashed", "not a whole number"),
        (FUNCTION, "return True", "crashed", "not a whole number"),
        (FUNCTION, "print('noise' * 10**5); board[0][0] = 64; return 4", "ok", None),
    ],
)
def test_a_fault_costs_one_row(template, fault, status, said):
    before = psutil.Process().children(recursive=True)
    frame = solve_many(BOARDS, solver=solver_of(template, fault), time_limit=2, jobs=1)
    assert list(frame["status"]) == ["ok", status, "ok"]
    assert list(frame["board"]) == ["2", "4", "8"]
    assert list(frame["max_tile"][::2]) == [2, 8]
    assert said is None or frame["error"].str.contains(said)[1]
    assert set(psutil.Process().children(recursive=True)) <= set(before)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over orphans that start a session")
@pytest.mark.parametrize("template", [PROGRAM, FUNCTION], ids=["program", "function"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_no_child_is_left_behind(template, jobs):
    fault = "with open('pid', 'w') as f: f.write(str(subprocess.Popen(['sleep', '999'], start_new_session=True).pid))"
    assert list(solve_many(BOARDS, solver=solver_of(template, fault), jobs=jobs)["max_tile"]) == [2, 4, 8]
    assert not is_running(int(Path("pid").read_text()))


def test_peak_memory_is_the_programs_own():
    frame = solve_many(BOARDS, solver=solver_of(PROGRAM, "ballast = b'x' * 200 * 2**20"), jobs=1)
    assert frame["peak_mb"][0] < 40 < 200 < frame["peak_mb"][1] < 260


def test_depth_is_replaced_and_no_shell_is_involved():
    assert list(solve_many([SAMPLE], 7, solver="e=cmd:echo {depth}")["max_tile"]) == [7]
    assert list(solve_many([SAMPLE], solver="e=cmd:echo 1; touch made")["status"]) == ["crashed"]
    assert not Path("made").exists()


def test_a_function_by_module_name_and_its_version():
    Path("own_module.py").write_text("def f(board, depth): return 1 if depth == float('inf') else 0")
    first = solve_many([SAMPLE], INF, solver="f=py:own_module:f").iloc[0]
    Path("own_module.py").write_text("def f(board, depth): return 2")
    second = solve_many([SAMPLE], solver="f=py:own_module:f").iloc[0]
    assert (first["max_tile"], second["max_tile"]) == (1, 2)
    assert first["solver_version"] != second["solver_version"]


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("x=cmd:./absent", "can't start"),
        ("x=cmd:./no-shebang", "can't start"),
        ("x=cmd:echo 'open", "can't split"),
        ("x=py:absent.py:f", "can't load"),
        ("x=py:os:absent", "can't load"),
        ("x=py:os", "FUNCTION"),
        ("fast=cmd:echo", "built-in"),
    ],
)
def test_a_solver_that_cannot_start_is_reported_first(cli, spec, said):
    Path("no-shebang").write_text("echo 1")
    Path("no-shebang").chmod(0o755)
    ended = cli("solve", "-", "--solver", spec, stdin="1\n2\n")
    assert (ended.status, ended.out) == (2, "")
    assert said in ended.err
