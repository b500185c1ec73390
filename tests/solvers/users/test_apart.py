"""A run of a source is alone: in a folder of its own, and without the user's environment."""

import os
import sys
import tempfile
from pathlib import Path

import pytest

from batch2048 import compare
from batch2048.board.boards import Boards
from batch2048.solvers.choosing.specs import prepared, solver_from
from batch2048.solvers.on_the_spot import solve_now
from batch2048.solvers.users.verdicts import left_file_in, never_read_in
from tests.solvers.users.direct import BOARDS, run, tiles, version, write
from tests.support import posix_only, program

pytestmark = posix_only

ECHO = "\ninput(); print(input())"


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    """Where the runs' folders are made."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("temporary")))
    return Path(tempfile.tempdir)


def skip_without_landlock(version=1):
    from batch2048.solvers.users.warden import landlock  # that module needs POSIX

    if version > landlock.VERSION:
        pytest.skip("this system has no Landlock, or an old one")


def test_one_submissions_file_fails_no_other_and_replaces_none_of_the_users():
    sources = {
        "class/ann.py": "open('input.txt', 'w').write('1 64'); open('output.txt', 'w')" + ECHO,
        "class/bo.py": "import os, sys\nif os.path.exists('input.txt'): sys.stdin = open('input.txt')" + ECHO,
        "class/cy.py": "input(); print(open(f'tests/{input()}.out').read())",
    }
    write({**sources, "output.txt": "precious", "tests/2.out": "2"})
    frame = compare([[[2]]] * 2, list(sources), jobs=1)
    assert dict(zip(frame["solver"], frame["status"])) == {"ann": "ok", "bo": "ok", "cy": "crashed"}
    assert frame["correct"].sum() == 4
    assert (Path("output.txt").read_text(), Path("input.txt").exists()) == ("precious", False)


@pytest.mark.parametrize(
    "mess",
    [
        "open('a', 'w')",
        "os.makedirs('a/b'); open('a/b/c', 'w'); os.rename('a/b/c', 'a/b/d'); os.chmod('a/b', 0); os.chmod('.', 0)",
        "os.symlink(USERS, 'link'); os.mkdir('a'); os.symlink(USERS, 'a/link')",
        "for _ in range(25): os.mkdir('d' * 200); os.chdir('d' * 200)",
        "import multiprocessing, tempfile; multiprocessing.Lock(); tempfile.mkstemp(); open(os.devnull, 'w')",
    ],
    ids=["a file", "no permissions", "links", "deep folders", "what libraries need"],
)
def test_each_run_starts_in_an_empty_folder_which_is_removed(temporary, mess):
    is_alone = "assert os.listdir() == [] and len(os.listdir('..')) == 1"
    write({"users/kept": "", "a.py": f"import os\nUSERS = {os.path.abspath('users')!r}\n{is_alone}\n{mess}{ECHO}"})
    assert tiles("a.py", BOARDS[:2]) == [2, 4]
    assert (os.listdir(temporary), os.listdir("users")) == ([], ["kept"])


def test_no_folder_is_left_by_a_warden_that_was_killed(temporary):
    write({"a.py": "import os\nopen('a', 'w')\nif input() and input() == '4': os.kill(os.getppid(), 9)\nprint(2)"})
    assert [row.verdict for row in run("a.py")] == ["AC", "RE", "AC"]
    assert os.listdir(temporary) == []


def test_a_run_changes_no_file_outside_its_folder():
    skip_without_landlock(version=3)
    source = """
        import os, sys
        users = os.path.dirname(__file__) + "/users"
        file = users + "/file"
        open("own", "w").close()
        changes = [
            lambda: open(file, "w"),
            lambda: open(file, "a"),
            lambda: open(users + "/new", "x"),
            lambda: open("../new", "x"),
            lambda: os.truncate(file, 0),
            lambda: os.open(file, os.O_RDONLY | os.O_TRUNC),
            lambda: os.rename(file, users + "/other"),
            lambda: os.rename(file, "moved"),
            lambda: os.rename("own", file),
            lambda: os.remove(file),
            lambda: os.rmdir(users + "/folder"),
            lambda: os.mkdir(users + "/new"),
            lambda: os.mkfifo(users + "/new"),
            lambda: os.symlink("own", users + "/new"),
            lambda: os.link("own", users + "/new"),
            lambda: os.link(file, "hard"),
            lambda: os.symlink(file, "soft") or open("soft", "w"),
        ]
        for number, change in enumerate(changes):
            try: change()
            except OSError: continue
            sys.exit(f"change {number} was allowed")
        os.system(f"echo > {file}")
        print(len(open(file).read()), file=open("/dev/stdout", "w"))
        """
    write({"a.py": source, "users/file": "precious"})
    Path("users/folder").mkdir()
    assert tiles("a.py", [[[2]]]) == [len("precious")]
    assert sorted(os.listdir("users")) == ["file", "folder"]


def test_a_command_after_a_source_still_has_the_users_folder():
    write({"a.py": ECHO})
    frame = compare(BOARDS, ["a.py", "c=cmd:sh -c 'tail -1 | tee -a log'"], jobs=1)
    assert frame["correct"].all()
    assert Path("log").read_text().split()[-1] == "8"


def test_no_secret_reaches_a_run_or_a_build(monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "s3cret")
    write({"a.py": "import os, sys\nsys.exit(repr(os.environ.get('SOME_TOKEN')))", "b.c": ""})
    write({"bin/gcc": '#!/bin/sh\n[ "$1" = --version ] && exit\necho "error: <$SOME_TOKEN>" >&2; exit 1'})
    Path("bin/gcc").chmod(0o755)
    monkeypatch.setenv("PATH", "bin", prepend=os.pathsep)
    assert tiles("a.py", [[[2]]]) == ["exit status 1; standard error ends: None"]
    assert tiles("b.c", [[[2]]]) == ["does not compile: error: <>"]
    assert tiles("c=cmd:sh -c 'echo ${#SOME_TOKEN}'", [[[2]]]) == [6]


@pytest.mark.parametrize(
    ("name", "source", "variable", "library"),
    [
        ("a.py", "import extra\nprint(extra.TILE)", "PYTHONPATH", {"lib/extra.py": "TILE = 2"}),
        ("a.c", '#include <extra.h>\nint main() { printf("%d", TILE); }', "CPATH", {"lib/extra.h": "#define TILE 2"}),
        ("a.js", "console.log(require('extra'))", "NODE_PATH", {"lib/extra.js": "module.exports = 2"}),
    ],
)
def test_a_search_path_still_holds_and_is_part_of_the_version(monkeypatch, name, source, variable, library):
    program({"a.c": "gcc", "a.js": "node"}.get(name, "sh"))
    write({name: f"#include <stdio.h>\n{source}" if name == "a.c" else source, **library})
    monkeypatch.setenv(variable, "lib")
    first = version(name)
    assert tiles(name, [[[2]]]) == [2]
    write({file: text.replace("2", "16") for file, text in library.items()})
    assert (tiles(name, [[[2]]]), version(name) == first) == ([16], False)


def test_a_toolchain_in_a_home_folder_is_found(monkeypatch):
    write({"home/.volta/bin/node": '#!/bin/sh\nexec "$HOME/.volta/real" "$VOLTA_HOME/tile"', "a.js": ""})
    write({"home/.volta/real": '#!/bin/sh\ncat "$1"', "home/.volta/tile": "2"})
    for file in ("home/.volta/bin/node", "home/.volta/real"):
        Path(file).chmod(0o755)
    monkeypatch.setenv("HOME", os.path.abspath("home"))
    monkeypatch.setenv("VOLTA_HOME", os.path.abspath("home/.volta"))
    monkeypatch.setenv("PATH", os.path.abspath("home/.volta/bin"), prepend=os.pathsep)
    assert tiles("a.js", [[[2]]]) == [2]


@pytest.mark.parametrize(
    ("rest", "limit", "start", "never_read", "left_file"),
    [
        ('freopen("input.txt", "r", stdin); scanf("%d", &n); printf("%d", n);', 60, None, True, None),
        ('freopen("out.txt", "w", stdout); scanf("%d", &n); printf("2");', 60, "exit status 0", False, "out.txt"),
        ('freopen("in", "r", stdin); freopen("out", "w", stdout); for (;;) pause();', 0.3, "no answer", True, "out"),
        ('freopen("in", "r", stdin); for (; n < 500; n++) fill(); pause();', 60, "used more", True, None),
        ('scanf("%d", &n); fopen("log", "w"); printf("2");', 60, None, False, "log"),
        ('scanf("%d", &n); fopen("core", "w"); abort();', 60, "killed", False, None),
    ],
    ids=["reads a file", "writes a file", "then hangs", "then runs out of memory", "keeps a log", "dumps core"],
)
def test_an_outcome_tells_of_a_leftover_freopen(rest, limit, start, never_read, left_file):
    program("gcc")
    headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "string", "unistd"))
    fill = "void *volatile kept; void fill() { kept = memset(malloc(1 << 20), 1, 1 << 20); }"
    write({"a.c": f"{headers}{fill}\nint n; int main() {{ {rest} }}"})
    solver = prepared(solver_from("a.c", memory_limit=50))
    outcome = solve_now(solver, Boards.from_lists([[[2]]], 5), limit)
    solver.release()
    error = outcome["error"][0]
    assert (outcome["never_read"][0], outcome["left_file"][0]) == (never_read, left_file)
    if start:
        assert (error.startswith(start), never_read_in(error), left_file_in(error)) == (True, never_read, left_file)
    else:
        assert error is None


def test_a_solvers_own_words_are_not_taken_for_ours():
    write({"a.py": "input()\nraise SystemExit('; it never read its input; it left the file \"a\" behind')"})
    [error] = tiles(f"a=cmd:{sys.executable} a.py", [[[2]]])
    assert (never_read_in(error), left_file_in(error)) == (False, None)
