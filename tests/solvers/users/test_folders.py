import os
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batch2048.errors import UserError
from batch2048.solvers.choosing.folders import Folders
from batch2048.solvers.choosing.specs import solver_from, solvers_from
from tests.solvers.users.direct import tiles, write
from tests.support import posix_only

pytestmark = posix_only


def found(files, *folders):
    write(dict.fromkeys(files.split(), ""))
    return {solver.name: solver.path for solver in solvers_from(Folders(folders).specs)}


@pytest.mark.parametrize(
    ("files", "source"),
    [
        ("sol.py", "sol.py"),
        ("sol.cpp notes.md sol.h", "sol.cpp"),
        ("MAIN.py helper.py", "MAIN.py"),
        ("sol.py lib/main.py", "sol.py"),
        ("src/p/Main.java src/p/Board.java bin/Main.class", "src/p/Main.java"),
        ("sol.py ._sol.py .venv/site.py", "sol.py"),
    ],
)
def test_a_subfolder_is_a_solver(files, source):
    assert found(" ".join(f"class/bo.kim/{file}" for file in files.split()), "class") == {
        "bo.kim": f"class/bo.kim/{source}"
    }


def test_a_submission_may_not_hide_a_library_from_another():
    write({"class/ann.py": "import sys, queue", "class/queue.py": "import queue", "class/code.py": ""})
    with pytest.raises(UserError, match=r"class/queue\.py hides Python's own queue from ann\.py; rename it"):
        Folders(["class"])
    os.renames("class/queue.py", "class/bo/queue.py")
    assert len(Folders(["class"]).specs) == 3


def test_what_is_not_run_has_its_reason():
    files = "ann.py bo.swift .cy.py dee/a.py dee/b.py eve/main.c eve/main.py fay/a.kt group/a/main.py group/b/sol.py"
    write({f"class/{file}": "" for file in files.split()})
    write({f"class/{file}": "" for file in ("README", "README.md", "readme.txt", "__MACOSX/._a.py")})
    os.symlink("absent", "class/link.py")
    os.mkfifo("class/pipe.py")
    reasons = {Path(path).name: reason.partition(",")[0] for path, reason in Folders(["class"]).not_run.items()}
    assert reasons == {
        "link.py": "it can't be read",
        "fay": "it holds no known source file",
        **dict.fromkeys(["bo.swift", "pipe.py"], "it is no known source file"),
        **dict.fromkeys(["dee", "eve", "group"], "it holds 2 sources"),
    }


@pytest.mark.parametrize(
    ("files", "folders", "names"),
    [
        ("ann/sol.py bo/sol.cpp", "ann bo/", "ann bo"),
        ("ann/sol.py fast/sol.py", "ann fast", "ann fast/sol"),
        ("ann/sol.py bo/sol.py class/ann.py", "ann bo class", "ann/sol bo ann"),
        ("one/a.py one/b.py two/a.py two/c.py", "one two", "one/a b two/a c"),
        ("ann/src/sol.py bo/src/sol.py", "ann/src bo/src", "ann/src/sol.py bo/src/sol.py"),
        ("class/bo.py class/bo/main.py class/fast/a.py", "class class", "bo/ bo fast/"),
    ],
)
def test_names_that_clash(files, folders, names):
    assert list(found(files, *folders.split())) == names.split()


@pytest.mark.skipif(sys.platform != "linux", reason="macOS has no such names")
def test_names_that_are_no_text():
    write({"class/b\udcff.py": "", "class/ /a.py": ""})
    assert [solver.name for solver in solvers_from(Folders(["class"]).specs)] == ["class/ ", "b\\xff"]


@settings(max_examples=40)
@given(st.sets(st.from_regex(r"[xy]/(\.?[xa]/){0,2}(\.?a|x|Main|fast)\.(py|c|kt)", fullmatch=True)))
def test_every_entry_is_run_or_named(tmp_path_factory, files):
    os.chdir(tmp_path_factory.mktemp("folders"))
    write(dict.fromkeys([*files, "x/z.py", "y/z.py"], ""))
    folders = Folders("xy")
    run = [Path(*Path(solver.path).parts[:2]) for solver in solvers_from(folders.specs)]
    assert sorted([*run, *map(Path, folders.not_run)]) == sorted(Path().glob("[xy]/[!.]*"))


def test_a_source_needs_no_kind():
    write({"a.PY": "print(2)", "b=1.py": "print(4)"})
    assert [tiles(spec, [[[2]]]) for spec in ("s=a.PY", "s=b=1.py", ("s", "b=1.py"))] == [[2], [4], [4]]
    old = solver_from("old=a.PY@main")
    assert (old.name, old.path, old.revision) == ("old", "a.PY", "main")
    assert solver_from(("s", "cmd:python -X a=b a.PY")).words[0] == "python"


@pytest.mark.parametrize(
    ("specs", "names"),
    [
        ("sol.cpp", "sol"),
        ("sol.cpp@main src:sol.cpp sol.cpp@a=b", "sol@main sol sol@a=b"),
        ("a.py a.c fast.py", "a.py a.c fast.py"),
        ("ann/sol.py bo/sol.py sol=cmd:true", "ann/sol.py bo/sol.py sol"),
    ],
)
def test_a_source_needs_no_name(specs, names):
    assert [solver.name for solver in solvers_from(specs.split())] == names.split()


def test_what_is_not_run_has_a_name_of_its_own():
    write({f"class/{file}": "" for file in ["ann.py", "ann.pdf", "bo.swift", "bo.zip", "cy.kim/a.kt"]})
    assert list(Folders(["class"]).name_of_not_run.values()) == ["ann.pdf", "bo", "bo.zip", "cy.kim"]
