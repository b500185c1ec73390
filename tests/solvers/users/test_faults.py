import json
import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from batch2048 import solve_many
from batch2048.solvers.choosing.specs import prepared, solver_from
from batch2048.solvers.users.verdicts import verdict_of
from tests.solvers.users.direct import BOARDS, TEMPLATES, misbehaving, run, tiles, write
from tests.support import COMMAND, INF, ROOT, SAMPLE, is_running, posix_only, program, rows_of

pytestmark = posix_only


@pytest.mark.parametrize(
    ("kind", "fault", "verdict", "said"),
    [
        ("cmd", "time.sleep(999)", "TLE", "no answer in 2 s"),
        ("cmd", "os.close(1); os.close(2); time.sleep(999)", "TLE", "no answer"),
        ("cmd", "sys.stderr.write('x' * 10**6 + 'the end'); sys.exit(3)", "RE", "exit status 3.*the end$"),
        ("cmd", "os.kill(os.getpid(), 11)", "RE", "killed by signal 11"),
        ("cmd", "raise KeyError('k' * 999)", "RE", "KeyError: 'kkk"),
        ("cmd", "while True: print('y' * 999)", "WA", "stopped for flooding"),
        ("cmd", "print('the answer is')", "WA", ".*not one number"),
        ("cmd", "sys.exit()", "WA", ".*printed nothing"),
        ("cmd", "os.write(1, b'\\xff'); sys.exit()", "WA", ".*not one number"),
        ("cmd", "os.kill(os.getppid(), 9); time.sleep(999)", "RE", ".*signal 9"),
        ("stream", "time.sleep(999)", "TLE", "no answer in 2 s"),
        ("stream", "[][0]", "RE", "IndexError: list index out of range; exit status 1"),
        ("stream", "sys.exit()", "WA", ".*printed nothing"),
        ("stream", "print('thinking', flush=True); time.sleep(0.2)", "WA", "printed 'thinking'"),
        ("stream", "os.write(1, b'1\\n2\\n')", "WA", ".*not one number"),
        ("stream", "while True: os.write(1, b'y' * 999)", "WA", "stopped for flooding"),
        ("stream", "os.kill(os.getppid(), 9); time.sleep(999)", "RE", ".*signal 9"),
        ("stream", "print(flush=True); print('noise' * 10**5, file=sys.stderr)", "AC", None),
        ("py", "while True: pass", "TLE", "no answer"),
        ("py", "1 / 0", "RE", "ZeroDivisionError: division by zero; .*line 4"),
        ("py", "print('so far'); sys.stdout.close(); 1 / 0", "RE", "ZeroDivisionError.*ends: so far\nTraceback"),
        ("py", "f(board, depth)", "RE", "RecursionError"),
        ("py", "os._exit(7)", "RE", "exit status 7"),
        ("py", "return '4'", "WA", ".*not a whole number"),
        ("py", "return True", "WA", ".*not a whole number"),
        ("py", "print('noise' * 10**5); board[0][0] = 64; return 4", "AC", None),
    ],
)
def test_a_fault_costs_one_row(kind, fault, verdict, said):
    before = psutil.Process().children(recursive=True)
    first, faulty, last = run(misbehaving(kind, fault), time_limit=2 if verdict == "TLE" else 60)
    assert (first.tile, faulty.verdict, last.tile) == (2, verdict, 8)
    assert faulty.status == {"AC": "ok", "TLE": "timeout"}.get(verdict, "crashed")
    assert said is None or re.match(said, faulty.error, re.DOTALL)
    assert set(psutil.Process().children(recursive=True)) <= set(before)


@pytest.mark.parametrize(
    ("status", "error", "correct", "verdict"),
    [
        ("ok", None, True, "AC"),
        ("ok", None, False, "WA"),
        ("ok", None, None, "JE"),
        ("crashed", "raised an exception; standard error ends: returned 3", False, "RE"),
        ("crashed", "exit status 1; standard error ends: does not compile", None, "RE"),
        ("crashed", "exit status 0, but printed 'x', which is not one number", None, "WA"),
        ("crashed", None, None, "RE"),
        ("invalid", "line 3: no board", None, ""),
    ],
)
def test_verdicts_of_saved_rows(status, error, correct, verdict):
    assert verdict_of(status, error, correct) == verdict


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over orphans that start a session")
@pytest.mark.parametrize("kind", TEMPLATES)
@pytest.mark.parametrize("jobs", [1, 2])
def test_no_child_is_left_behind(kind, jobs):
    fault = "with open('pid', 'w') as f: f.write(str(subprocess.Popen(['sleep', '999'], start_new_session=True).pid))"
    assert list(solve_many(BOARDS, solver=misbehaving(kind, fault), jobs=jobs)["max_tile"]) == [2, 4, 8]
    assert not is_running(int(Path("pid").read_text()))


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_the_warden_keeps_no_pipe_of_a_process_that_has_ended():
    assert max(tiles("files=cmd:sh -c 'ls /proc/$PPID/fd | wc -l'", [[[2]]] * 20)) < 20


def test_a_program_that_ignores_its_input_is_told_so():
    assert tiles("x=cmd:true", [SAMPLE]) == ["exit status 0, but printed nothing; it never read its input"]
    assert tiles("x=cmd:false", [SAMPLE]) == ["exit status 1"]


def test_only_a_program_for_each_board_has_a_start():
    starts = {kind: prepared(solver_from(misbehaving(kind, "pass"))).start_seconds for kind in ("stream", "py")}
    assert starts == {"stream": None, "py": None}
    assert prepared(solver_from("e=cmd:echo 2")).start_seconds > 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_solver_gets_the_users_own_surroundings(jobs):
    spy = """
        import json, signal, sys, time
        import helper
        time.sleep(0.05)
        ignored = [n for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_IGN]
        blocked = list(signal.pthread_sigmask(signal.SIG_BLOCK, ()))
        print(json.dumps([json.loads(sys.argv[1]), ignored, blocked]), file=open("seen", "a"), flush=True)
        print(helper.TILE)
        """
    start = f"""exec {sys.executable} sol/main.py "[\\"$(env | cut -d= -f1 | xargs)\\"]"\n"""
    write({"sol/main.py": spy, "sol/helper.py": "TILE = 2", "start.sh": start, "boards.txt": "1\n2\n" * 12})
    own = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT), "MINE": "1"}
    command = [*COMMAND, "solve", "boards.txt", "--solver", "s=cmd:sh start.sh", "--jobs", str(jobs)]
    ended = subprocess.run(command, env=own, capture_output=True, text=True)
    assert [row["max_tile"] for row in rows_of(ended.stdout)] == ["2"] * 12
    for [names], ignored, blocked in map(json.loads, Path("seen").read_text().splitlines()):
        assert (set(names.split()) - {"PWD", "SHLVL", "_", "OLDPWD"}, ignored, blocked) == (set(own), [], [])


@pytest.mark.parametrize(
    "command", ["echo 2 | cat", "echo $K", "echo ${K}", "echo 2 2>&1", "K=2 printenv K", "true; echo 2", "~/echo 2"]
)
def test_what_only_a_shell_reads_is_refused_with_a_way_out(cli, monkeypatch, command):
    Path("echo").symlink_to(program("echo"))
    monkeypatch.setenv("HOME", os.getcwd())
    monkeypatch.setenv("K", "2")
    refused = cli("solve", "-", "--solver", f"x=cmd:{command}", stdin="1\n2\n")
    assert (refused.status, refused.out) == (2, "")
    way_out = re.search("write (cmd:sh -c .*), or quote", refused.err)[1]
    assert tiles(f"x={way_out}", [[[2]]]) == [2]


def test_quoted_signs_stay_text():
    assert tiles("x=cmd:sh -c 'echo $#' _ '$K' \"a|b\" \\; '$(c)'", [[[2]]]) == [4]


def test_depth_is_replaced_and_no_shell_is_involved():
    assert list(solve_many([SAMPLE], 7, solver="e=cmd:echo {depth}")["max_tile"]) == [7]
    assert list(solve_many([SAMPLE], solver="e=cmd:echo '1; touch made'")["status"]) == ["crashed"]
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
        ("x=cmd:no-shebang", "write ./no-shebang, after chmod +x; a script also needs its #! line"),
        ("x=python mine.cpp", "put cmd: after x="),
        ("x=cmd:./mine.cpp", "write x=src:./mine.cpp"),
        ("x=stream:mine.cpp", "write x=src:mine.cpp"),
        ("cmd:echo 2", "write 'mine=cmd:echo 2'"),
        ("x=src:absent.cpp", "no file 'absent.cpp'"),
        ("x=src:no-shebang", "no known source file"),
        ("x=src:mine.cpp@HEAD", "not a git repository"),
        ("x=cmd:echo 'open", "can't split"),
        ("x=py:absent.py:f", "can't load"),
        ("x=py:os:absent", "can't load"),
        ("x=py:os", "FUNCTION"),
        ("fast=cmd:echo", "built-in"),
    ],
)
def test_a_solver_that_cannot_start_is_reported_first(cli, spec, said):
    write({"no-shebang": "echo 1", "mine.cpp": ""})
    Path("no-shebang").chmod(0o755)
    ended = cli("solve", "-", "--solver", spec, stdin="1\n2\n")
    assert (ended.status, ended.out) == (2, "")
    assert said in ended.err
