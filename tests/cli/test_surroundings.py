"""Closed streams, full disks, slips of the hand, and programs that talk to `judge`."""

import errno
import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from batch2048 import read_results, solve
from batch2048.board import rules
from batch2048.cli import main, streams
from batch2048.runner import rows
from tests.support import COMMAND, ROOT, posix_only, random_board, rows_of, start

DATA = ROOT / "data/sample.csv"


def in_shell(arguments, redirection):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@posix_only
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "2>&- <&-"])
def test_trouble_with_standard_error_touches_no_result(cli, redirection):
    done = in_shell(["solve", DATA], redirection)
    assert (done.returncode, [row["status"] for row in rows_of(done.stdout)]) == (0, ["ok"] * 12)
    assert (
        in_shell(["solve", DATA, "-o", "out.csv", "--jobs", 2, "--split", "always"], f"{redirection} >&-").returncode
        == 0
    )
    assert len(read_results("out.csv")) == 12


@posix_only
def test_a_terminal_that_goes_away(cli):
    terminal, its_end = os.openpty()
    with start("solve", "-", "-o", "out.csv", stdin=subprocess.PIPE, stderr=its_end) as run:
        os.close(its_end)
        os.close(terminal)
        run.communicate(DATA.read_text())
    assert (run.returncode, len(read_results("out.csv"))) == (0, 12)


@posix_only
def test_the_page_is_written_though_nobody_reads_the_summary(cli):
    cli("solve", DATA, "-o", "out.csv")
    with start("report", "out.csv", "--html", "page.html") as run:
        run.stdout.close()
        assert run.stderr.read() == ""
    assert (run.returncode, "</html>" in Path("page.html").read_text()) == (0, True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_failed_write_names_its_path(cli):
    assert cli("solve", DATA, "-o", "/dev/full") == (2, "", "batch2048: /dev/full: No space left on device\n")
    for done in (in_shell(["solve", DATA], ">/dev/full"), in_shell(["judge"], f"<'{ROOT}/data/sample.txt' >/dev/full")):
        assert (done.returncode, done.stderr) == (2, "batch2048: standard output: No space left on device\n")


def test_an_unexpected_error_is_status_2(cli, monkeypatch):
    monkeypatch.setattr(rows, "format_boards", lambda _: 1 / 0)
    ended = cli("solve", DATA)
    assert (ended.status, ended.err.count("\n")) == (2, 1)
    assert "ZeroDivisionError" in ended.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["judge", "t.csv"], "batch2048 solve t.csv"),
        (["solve", DATA, "-d", "10"], "did you mean --depth?"),
        (["solve", DATA, "--timelimit", "10"], "did you mean --time-limit?"),
        (["solve", DATA, "--keep", "depth,expected"], "--keep depth --keep expected"),
    ],
    ids=range(4),
)
def test_a_slip_names_its_fix_in_two_lines(cli, arguments, said):
    ended = cli(*arguments)
    assert (ended.status, ended.out) == (2, "")
    assert ended.err.splitlines()[1:] == [f"batch2048: `batch2048 {arguments[0]} --help` lists the options"]
    assert said in ended.err


@pytest.mark.parametrize("board", ["2 2/0 4", "[[2, 2], [0, 4]]"])
def test_a_board_in_place_of_a_file(cli, board):
    assert f"echo '{board}' | batch2048 solve -" in cli("solve", board).err
    assert cli("solve", "-", stdin=board + "\n").rows[0]["max_tile"] == "8"


def test_judge_answers_each_board_as_it_arrives():
    with start("judge", "--depth", 12, stdin=subprocess.PIPE) as run:
        for board in ([[2]], random_board(1, 4), random_board(2, 20), [[4]], random_board(3, 32, 0.1)):
            print(rules.judge_text(board), end="", file=run.stdin, flush=True)
            assert int(run.stdout.readline()) == solve(board, 12).max_tile
        assert run.communicate() == ("", "")


def test_judge_takes_many_boards_and_depths(cli):
    assert cli("judge", stdin="2\n2 2\n4 0\n1\n4\n" * 60_000).out == "8\n4\n" * 60_000
    assert cli("judge", "--format", "judge-depth", stdin="2 1\n2 2\n4 0\n2 2\n2 2\n4 0\n").out == "4\n8\n"


@pytest.mark.parametrize(
    ("script", "heavy"),
    [
        ("import batch2048; batch2048.move([[2, 2], [0, 4]], 'L')", {"numba", "llvmlite.binding", "pyarrow", "pandas"}),
        ("from batch2048.cli import main; main(['judge'])", {"numba", "pyarrow", "pandas", "joblib"}),
    ],
    ids=["move", "judge"],
)
def test_small_things_import_nothing_heavy(cli, script, heavy):
    cli("judge", stdin="1\n2\n")  # fills the cache
    command = [sys.executable, "-c", f"{script}; import sys; print(*sys.modules)"]
    done = subprocess.run(command, input="1\n2\n", capture_output=True, text=True, check=True)
    assert not heavy & set(done.stdout.split())


@posix_only
def test_a_terminal_gets_no_bar_if_tqdm_is_disabled(cli):
    terminal, its_end = os.openpty()
    with start("solve", DATA, "-o", "out.csv", stderr=its_end, env=os.environ | {"TQDM_DISABLE": "1"}) as run:
        run.communicate()
    shown = os.read(terminal, 2**16).decode()
    os.close(terminal)
    os.close(its_end)
    assert (run.returncode, "12 boards" in shown, "boards/s]" in shown) == (0, True, False)


@posix_only
def test_a_ctrl_c_that_the_shell_ignores_stays_ignored():
    with start("judge", stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)) as run:
        print("1\n2", file=run.stdin, flush=True)
        assert run.stdout.readline() == "2\n"
        run.send_signal(signal.SIGINT)
        assert (run.communicate("1\n4\n"), run.returncode) == (("4\n", ""), 0)


class ClosedOnWindows(io.FileIO):
    """Until its number is given to another file."""

    def write(self, data):
        if os.path.samestat(os.fstat(self.fileno()), os.stat(self.name)):
            raise OSError(errno.EINVAL, "Invalid argument")
        return len(data)


@pytest.mark.parametrize(("command", "status"), [("solve", 141), ("report", 0)])
def test_a_closed_pipe_as_windows_reports_it(cli, capfd, monkeypatch, command, status):
    cli("solve", DATA, "-o", "out.csv")
    with monkeypatch.context() as windows:
        windows.setattr(streams, "_IS_WINDOWS", True)
        windows.setattr(sys, "stdout", io.TextIOWrapper(ClosedOnWindows("pipe", "w"), write_through=True))
        ended = main([command, str(DATA) if command == "solve" else "out.csv"])
    assert (ended, capfd.readouterr().err) == (status, "")


def test_a_redirected_summary_is_utf8_on_windows(cli, monkeypatch):
    cli("solve", DATA, "-o", "out.csv")
    expected = cli("report", "out.csv").out
    redirected = io.TextIOWrapper(io.BytesIO(), "cp949", newline="\n")
    with monkeypatch.context() as windows:
        windows.setattr(streams, "_IS_WINDOWS", True)
        windows.delenv("PYTHONIOENCODING", raising=False)
        windows.setattr(sys, "stdout", redirected)
        main(["report", "out.csv"])
    assert not expected.isascii()
    assert redirected.buffer.getvalue().decode() == expected


WITHOUT_POSIX = """
import os, signal, sys
import distributed, duckdb, hypothesis, joblib, pandas, polars, psutil, pytest  # they have their own ways on Windows

class WithoutPosix:
    def pytest_collection(self):
        for name in "killpg fork openpty mkfifo getuid geteuid setsid getsid wait4 register_at_fork".split():
            vars(os).pop(name, None)
        for name in "SIGKILL SIGSTOP SIGCONT SIGHUP SIGALRM SIGPIPE SIGUSR1 SIGXCPU SIGXFSZ pthread_sigmask".split():
            vars(signal).pop(name, None)
        sys.modules.update(dict.fromkeys(["fcntl", "grp", "pty", "pwd", "resource", "termios"]))

sys.exit(pytest.main(["--collect-only", "-qq", "-n0", "--assert=plain", "-p", "no:cacheprovider"], [WithoutPosix()]))
"""


@posix_only
def test_the_tests_are_collected_without_what_windows_lacks():
    done = subprocess.run([sys.executable, "-c", WITHOUT_POSIX], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
