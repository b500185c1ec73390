import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from batch2048.errors import UserError
from batch2048.solvers.specs import prepared, solver_from, specs_in
from tests.solvers.external.direct import run, tiles, write
from tests.support import posix_only, program

pytestmark = posix_only

C = """
    #include <stdio.h>
    #include "lib/extra.h"
    int main() {
        int size, tile;
    #if !defined(ONLINE_JUDGE) || !defined(__OPTIMIZE__)
        freopen("input.txt", "r", stdin);
    #endif
        scanf("%d %d", &size, &tile);
        printf("%d\\n", tile + EXTRA);
    }
    """
HEADERS = {"lib/extra.h": '#include "../more.h"', "more.h": "#define EXTRA 100"}
JAVA = """
    // public class Wrong { 한글
    class Pair { String text = "void main( {"; }
    public class Main {
        static class Inner {}
        public static void main(String[] words) {
            java.util.Scanner in = new java.util.Scanner(System.in);
            in.nextInt();
            byte[][] garbage = new byte[10][];
            for (int turn = 0; turn < 20000; turn++) garbage[turn % 10] = new byte[20000];
            if (Boolean.getBoolean("ONLINE_JUDGE")) System.out.println(in.nextInt() + Extra.AMOUNT);
        }
    }
    """
# For each language, its compiler and a solution whose last file holds the 100 that is added to the tile.
SOLUTIONS = {
    "mine.cpp": ("g++", C, HEADERS),
    "mine.c": ("gcc", C, HEADERS),
    "mine.py": (
        "sh",
        "import os\nfrom lib import extra\ninput()\nif os.getenv('ONLINE_JUDGE'): print(int(input()) + extra.AMOUNT)",
        {"lib/extra.py": "import sys, more\nAMOUNT = more.AMOUNT", "more.py": "AMOUNT = 100"},
    ),
    "my-solution.java": ("javac", JAVA, {"Extra.java": "class Extra { static final int AMOUNT = 100; }"}),
    "mine.js": (
        "node",
        "console.log(+require('fs').readFileSync(0, 'utf8').split('\\n')[1] + require('./extra'))",
        {"extra.js": "module.exports = 100"},
    ),
    "my.solution.rs": (
        "rustc",
        "mod extra;\nfn main() { let tile: i32 = std::io::stdin().lines().nth(1).unwrap().unwrap().parse().unwrap();"
        'if cfg!(ONLINE_JUDGE) { println!("{}", tile + extra::AMOUNT) } }',
        {"extra.rs": "pub const AMOUNT: i32 = 100;"},
    ),
}
FOLDER = "a b@{c}"


def solution(name):
    compiler, source, others = SOLUTIONS[name]
    if compiler == "rustc" and not any(Path(folder, compiler).exists() for folder in os.get_exec_path()):
        pytest.skip("rustc is not installed")  # even under CI
    program(compiler)
    write({f"{FOLDER}/{file}": text for file, text in {name: source, **others}.items()})
    return f"s=src:{FOLDER}/{name}", Path(FOLDER, list(others)[-1])


def git(*words):
    command = [program("git"), "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run([*command, *words], check=True, capture_output=True)


def commit():
    git("init")
    git("add", ".")
    git("commit", "-m", "a version")


def version(spec):
    return prepared(solver_from(spec)).version


def everything():
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in Path().rglob("*")}


@pytest.mark.parametrize("name", SOLUTIONS)
def test_each_language_now_and_at_a_revision(name):
    spec, used = solution(name)
    commit()
    first = version(spec)
    used.write_text(used.read_text().replace("100", "200"))
    before = everything()
    assert tiles(spec, [[[4]]], memory_limit=128) == [204]
    assert tiles(f"{spec}@HEAD@{{0}}", [[[4]]]) == [104]
    assert version(f"{spec}@HEAD") == first != version(spec)
    assert everything() == before


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("mine.cpp", "mine.cpp:1:"),
        ("mine.c", "mine.c:1:"),
        ("mine.py", "SyntaxError"),
        ("my-solution.java", "my-solution.java:1: error"),
        ("mine.js", "SyntaxError"),
        ("my.solution.rs", "error"),
    ],
)
def test_a_source_that_does_not_compile_fails_its_rows(name, said):
    spec, _ = solution(name)
    Path(FOLDER, name).write_text("public class Main ) (\n")
    rows = run(spec)
    assert [(row.status, row.verdict) for row in rows] == [("crashed", "CE")] * 3
    assert rows[0].error.startswith(f"does not compile: {said}")


@pytest.mark.parametrize(
    ("name", "source", "said"),
    [
        ("a.js", "null.x", "TypeError: Cannot read"),
        (
            "a.java",
            "package p.q; class B { public static void main(String[] w) { main(w); } }",
            "java.lang.StackOverflow",
        ),
    ],
)
def test_an_exception_comes_first(name, source, said):
    program("node" if name == "a.js" else "javac")
    write({name: source})
    assert tiles(f"s=src:{name}", [[[2]]])[0].startswith(said)


def test_a_source_is_built_once_even_if_two_try_at_once(monkeypatch):
    spec, _ = solution("mine.c")
    write({"bin/gcc": f'#!/bin/sh\necho >> builds\nexec {program("gcc")} "$@"'})
    Path("bin/gcc").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").absolute()), prepend=os.pathsep)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(tiles, [spec] * 3)) == [[102, 104, 108]] * 3
    assert len(list(Path(os.environ["XDG_CACHE_HOME"]).glob("batch2048/solvers/*"))) == 1
    Path("builds").unlink()
    assert tiles(spec) == [102, 104, 108]
    assert not Path("builds").exists()


def test_a_cache_that_cannot_be_written_is_done_without(monkeypatch):
    spec, _ = solution("mine.c")
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    assert tiles(spec) == [102, 104, 108]


def test_a_missing_compiler_is_not_the_sources_fault(monkeypatch):
    write({"a.cpp": ""})
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UserError, match=r"needs g\+\+"):
        run("a=src:a.cpp")


def test_revisions_of_a_file_that_is_gone():
    write({"old/a.py": "print(2)", "b.py": ""})
    commit()
    git("rm", "-r", "old")
    commit()
    assert tiles("a=src:old/a.py@HEAD~1", [[[2]]]) == [2]
    for revision, said in [("HEAD", "old/a.py is not in"), ("absent", "no revision"), ("--all", "no revision")]:
        with pytest.raises(UserError, match=said):
            run(f"a=src:old/a.py@{revision}")


def test_the_solvers_of_a_folder():
    write({f"class/{name}": "" for name in ("b.py", "b.c", "a=1.cpp", "fast.js", ".hidden.py", "notes.md", "lib/x.py")})
    assert [solver_from(spec).name for spec in specs_in("class")] == ["a=1", "b.c", "b.py", "fast.js", "lib"]
    Path("empty").mkdir()
    with pytest.raises(UserError, match="no source file"):
        specs_in("empty")
