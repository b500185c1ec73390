"""Saved work belongs to the solver that made it, so a version covers all of the user's that the solver runs."""

import sys
from pathlib import Path

import pytest

from batch2048.solvers.choosing.specs import files_read_by, prepared, solver_from
from batch2048.solvers.users.building.hashes import digest
from tests.solvers.users.direct import commit, tiles, version, write
from tests.support import posix_only, rows_of

pytestmark = posix_only

PROGRAM = "#!/bin/sh\necho 2\n"
HELPER = "TILE = 2\n"
USES_HELPER = "import helper\nprint(helper.TILE)\n"

# The last file holds the 2 that the solver answers.
SOLVERS = {
    "py:a.py:f": {"a.py": "import helper\ndef f(b, d): return helper.TILE", "helper.py": HELPER},
    "py:lazy/a.py:f": {"lazy/a.py": "def f(b, d):\n import helper\n return helper.TILE", "lazy/helper.py": HELPER},
    "py:pkg.a:f": {
        "pkg/__init__.py": "",
        "pkg/a.py": "from .deep import helper\nf = lambda b, d: helper.TILE",
        "pkg/deep/helper.py": HELPER,
    },
    "py:by_name.py:f": {"by_name.py": "m = __import__('hel' + 'per')\nf = lambda b, d: m.TILE", "helper.py": HELPER},
    "src:sol/a.py": {
        "sol/a.py": f"import os, sys\nsys.path.append(os.path.dirname(__file__) + '/../lib')\n{USES_HELPER}",
        "lib/helper.py": HELPER,
    },
    f"cmd:{sys.executable} -B a.py": {"a.py": USES_HELPER, "helper.py": HELPER},
    f"cmd:{sys.executable} -B -m pkg.a": {"pkg/a.py": USES_HELPER, "helper.py": HELPER},
    f"cmd:{sys.executable} -B -c 'import a'": {"a.py": USES_HELPER, "helper.py": HELPER},
    "cmd:./solve": {"solve": f"#!{sys.executable} -B\n{USES_HELPER}", "helper.py": HELPER},
    "cmd:sh -c 'cat > input.txt; ./prog; head -1 output.txt'": {
        "prog": "#!/bin/sh\n(echo 2; echo $$) | dd of=output.txt"
    },
    "cmd:sh -c './prog | tail -1'": {"prog": PROGRAM},
    "cmd:env K=1 bash -ec 'cd sub&&./prog 2>>log'": {"sub/prog": PROGRAM},
    "cmd:sh -c 'on_path | tee -a log'": {"bin/on_path": PROGRAM},
    "cmd:sh -c 'cat \"$PWD/a table\"'": {"a table": "2"},
    "cmd:sub/start": {"sub/start": '#!/usr/bin/env bash\n"$(dirname "$0")/prog"', "sub/prog": PROGRAM},
    "cmd:sed --file=script": {"script": "1d;s/.*/2/"},
    "stream:sh -c 'while read a && read b; do ./prog; done'": {"prog": PROGRAM},
}


@pytest.mark.parametrize("definition", SOLVERS)
def test_a_version_changes_with_each_file_that_is_used_and_only_then(monkeypatch, definition):
    spec, files = f"s={definition}", SOLVERS[definition]
    monkeypatch.setenv("PATH", str(Path("bin").absolute()), prepend=":")
    monkeypatch.setenv("PWD", str(Path.cwd()))
    write(files)
    for file in files:
        Path(file).chmod(0o755)
    first = prepared(solver_from(spec))
    assert {file.resolve() for file in files_read_by([first])} >= {Path(file).resolve() for file in files}
    write({"unrelated.py": ""})
    assert (tiles(spec, [[[2]]]), version(spec)) == ([2], first.version)
    last = Path(list(files)[-1])
    last.write_text(last.read_text().replace("2", "4"))
    assert (tiles(spec, [[[2]]]), version(spec) == first.version) == ([4], False)


def test_versions_stay_as_released_where_they_covered_everything():
    """Saved runs hold them. Libraries, our own modules and the system's programs are no part of a solver."""
    write({"mine.py": "def f(board, depth): return 2\n", "mine.sh": "#!/bin/sh\necho 2\n"})
    write({"libraries.py": "import json, psutil, batch2048.errors\ndef f(board, depth): return 2\n"})
    write({"pipe.sh": "#!/bin/sh\necho 2 | tail -1\n", "a.py": USES_HELPER, "helper.py": HELPER})
    for script in ("mine.sh", "pipe.sh"):
        Path(script).chmod(0o755)
    released = {
        "a=py:mine.py:f": "fdcc5f44676a",
        "a=cmd:./mine.sh mine.py {depth}": "37e933d7e174",
        "a=py:libraries.py:f": "d4474e3d02c8",
        "a=cmd:./pipe.sh": "92f67e1e5e2e",
        "a=src:a.py": "df540a14ab1d",
    }
    assert {spec: version(spec) for spec in released} == released
    assert version(f"a=cmd:{sys.executable} mine.py") == digest(sys.executable, "mine.py")


def test_a_revision_guards_the_files_of_the_working_tree():
    commit({"a.py": USES_HELPER, "helper.py": HELPER})
    assert files_read_by([prepared(solver_from("a.py@HEAD"))]) == [Path.cwd() / "a.py", Path.cwd() / "helper.py"]


def test_an_update_after_an_edit_to_a_module_solves_again(cli):
    write({"in/a.txt": "1\n2\n", **SOLVERS["py:a.py:f"]})
    for tile in "24":
        write({"helper.py": f"TILE = {tile}\n"})
        cli("solve", "in", "-o", "out/", "--update", "--solver", "s=py:a.py:f", "--jobs", 1)
        assert rows_of(Path("out/a.csv").read_text())[0]["max_tile"] == tile
