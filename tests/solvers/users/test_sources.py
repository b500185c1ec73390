import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from batch2048.errors import UserError
from batch2048.solvers.choosing.folders import Folders
from batch2048.solvers.choosing.specs import solver_from
from tests.solvers.users.direct import commit, git, run, tiles, version, write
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


def test_a_source_is_built_once_even_if_two_try_at_once(monkeypatch, builds):
    spec, _ = solution("mine.c")
    write({"bin/gcc": f'#!/bin/sh\necho >> builds\nexec {program("gcc")} "$@"'})
    Path("bin/gcc").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").absolute()), prepend=os.pathsep)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(tiles, [spec] * 3)) == [[102, 104, 108]] * 3
    assert len(list(builds.iterdir())) == 1
    Path("builds").unlink()
    assert tiles(spec) == [102, 104, 108]
    assert not Path("builds").exists()


def test_a_cache_that_cannot_be_written_is_done_without(no_cache):
    spec, _ = solution("mine.c")
    assert tiles(spec) == [102, 104, 108]


def test_a_missing_compiler_is_not_the_sources_fault(monkeypatch):
    write({"a.cpp": ""})
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UserError, match=r"needs g\+\+"):
        run("a=src:a.cpp")


def test_nor_is_a_compiler_that_only_stands_in_for_one(monkeypatch):
    write({"a.rs": "fn main() {}", "bin/rustc": "#!/bin/sh\necho 'error: rustup has no toolchain' >&2\nexit 1"})
    Path("bin/rustc").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").absolute()))
    with pytest.raises(UserError, match=r"needs rustc, which is not installed.*no toolchain"):
        run("a=a.rs")


@pytest.mark.parametrize("damage", [Path.unlink, lambda built: built.write_bytes(b"")], ids=["removed", "emptied"])
def test_a_damaged_cache_is_filled_again(damage, builds):
    spec, _ = solution("mine.c")
    commit()
    for name in ("solver", "more.h", ".batch2048-seal"):
        version(f"{spec}@HEAD")
        damage(next(builds.rglob(name)))
        assert tiles(f"{spec}@HEAD", [[[2]]]) == [102]


@pytest.mark.skipif(sys.platform != "linux", reason="macOS allows less")
def test_the_stack_grows_as_on_a_judge():
    program("gcc")
    source = """
        #include <stdio.h>
        int down(int steps) { volatile int cells[256] = {1}; return steps ? down(steps - 1) * cells[0] : 1; }
        int main() { int tile; scanf("%*d %d", &tile); printf("%d", tile * down(tile == 4 ? -1 : 24000)); }
        """
    write({"deep.c": source})
    assert [row.verdict for row in run("s=deep.c", memory_limit=64)] == ["AC", "MLE", "AC"]
    assert tiles("s=deep.c", [[[2]]]) == [2]


@pytest.mark.parametrize(
    ("header", "line", "said"),
    [
        ("concepts", "static_assert(std::integral<int>); int tile = 2;", "2"),
        ("numbers", "int numbers = 2, tile = numbers;", "2"),
        ("initializer_list", "#if __cplusplus > 201402L\n#error\n#endif\nint tile = 2;", "2"),
        ("numbers", "int numbers = 2, tile = numbers + typo;", "does not compile: a.cpp:4:.*typo"),
    ],
)
def test_any_standard_of_cpp_will_do(header, line, said):
    program("g++")
    main = 'int main() { printf("%d", tile); }'
    write({"a.cpp": f"#include <cstdio>\n#include <{header}>\nusing namespace std;\n{line}\n{main}"})
    assert re.match(said, str(tiles("a=a.cpp", [[[2]]])[0]))


TWO_IN_JAVA = "// 합\nclass Main { public static void main(String[] words) { System.out.print(2); } }"


@pytest.mark.parametrize(
    ("name", "source", "encoding", "said"),
    [
        ("a.java", TWO_IN_JAVA, "cp949", "does not compile: a.java is not UTF-8"),
        ("a.java", TWO_IN_JAVA, "utf-8-sig", "2"),
        ("a.py", "print(2)\n\n\n# 합", "cp949", "does not compile: a.py is not UTF-8"),
        ("a.py", "print(2)", "utf-16", "does not compile: a.py is not UTF-8"),
        ("a.py", "# coding: cp949\nprint(2)  # 합", "cp949", "2"),
        ("a.c", "int main() {}", "utf-16", "does not compile: a.c is not UTF-8"),
        ("a.c", "int main() { typo }  // 합", "cp949", "does not compile: a.c:1:"),
    ],
)
def test_an_encoding_is_blamed_only_where_it_is_the_cause(name, source, encoding, said):
    program({"a.java": "javac", "a.c": "gcc"}.get(name, "sh"))
    Path(name).write_text(source, encoding)
    assert str(tiles(f"a={name}", [[[2]]])[0]).startswith(said)


def test_a_partial_clone_fetches_only_what_the_source_uses():
    spec, _ = solution("mine.c")
    write({f"data/{number}.txt": str(number) for number in range(20)})
    commit()
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", "--no-checkout", Path.cwd().as_uri(), "clone")
    os.chdir("clone")
    assert tiles(f"{spec}@HEAD", [[[2]]]) == [102]
    assert git("rev-list", "--objects", "--missing=print", "HEAD").count("?") == 20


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
    assert [solver_from(spec).name for spec in Folders(["class"]).specs] == ["a=1", "b.c", "b.py", "fast.js", "lib"]
    Path("empty").mkdir()
    with pytest.raises(UserError, match="no source file"):
        Folders(["empty"])
