"""No row claims a depth that was not played."""

import re
import subprocess
from pathlib import Path

import pytest

from batch2048.board.boards import UNLIMITED
from batch2048.errors import UserError
from batch2048.solvers.choosing.depths import refuse_another_depth
from batch2048.solvers.choosing.specs import prepared, solver_from
from tests.solvers.users.direct import write
from tests.support import ROOT, posix_only, program

pytestmark = posix_only


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    """A right solver, whose argument is its depth."""
    binary = tmp_path_factory.mktemp("contest") / "contest"
    subprocess.run([program("g++"), "-O1", ROOT / "scripts/contest.cpp", "-o", binary], check=True)
    return binary


def depth_named_for(command, asked):
    try:
        refuse_another_depth(prepared(solver_from(f"s=cmd:{command}")), asked, time_limit=10)
    except UserError as refusal:
        return int(re.search(r"those of depth (\d+),", str(refusal))[1])
    return None


@pytest.mark.parametrize(("played", "asked"), [(5, 10), (10, 5), (4, 5), (6, 5), (1, 2), (5, 0), (5, UNLIMITED)])
def test_a_program_that_plays_another_depth_is_found_out(contest, played, asked):
    assert depth_named_for(f"{contest} {played}", asked) == played
    assert depth_named_for(f"{contest} {played}", played) is None


@pytest.mark.parametrize(
    "script",
    [
        "echo 2",
        "exit 1",
        "{} 0",
        'board=$(cat); [ $(echo "$board" | head -1) -gt 4 ] && d=0 || d=5; echo "$board" | {} $d',
        'board=$(cat); [ $(echo "$board" | head -1) = 4 ] && d=0 || d=8; echo "$board" | {} $d',
    ],
    ids=["a constant", "a crash", "no move", "only small boards", "no one depth"],
)
def test_a_program_that_is_merely_wrong_is_not_refused(contest, script):
    Path("a.sh").write_text(script.format(contest))
    assert depth_named_for("sh a.sh", 5) is None


def test_solve_refuses_it_and_the_way_out_works(cli, contest):
    command = "solve", "-", "--solver", f"s=cmd:{contest} 10"
    refused = cli(*command, stdin="2\n2 2\n0 0\n")
    assert (refused.status, refused.out) == (2, "")
    way_out = re.search(r"give (--depth \d+)", refused.err)[1].split()
    assert [row["depth"] for row in cli(*command, *way_out, stdin="2\n2 2\n0 0\n").rows] == ["10"]


@pytest.mark.parametrize("command", ["solve", "compare"])
@pytest.mark.parametrize("inputs", ["mixed.csv", "five.csv three.csv"])
def test_several_depths_are_refused_unless_it_is_told(cli, contest, command, inputs):
    rows = {"five.csv": "5,64 64/0 0\n", "three.csv": "3,64 0/0 0\n", "mixed.csv": "5,64 64/0 0\nx,64\n3,64 0/0 0\n"}
    write({name: f"depth,board\n{text}" for name, text in rows.items()})
    command = command, *inputs.split(), "--jobs", 1, "--solver"
    refused = cli(*command, f"s=cmd:{contest} 5", "-o", "out.csv")
    assert (refused.status, Path("out.csv").exists()) == (2, False)
    assert "several, such as 3 and 5" in refused.err
    assert cli(*command, f"s=cmd:{contest} 5", "--depth", 5).status != 2
    assert cli(*command, f"s=cmd:{contest} {{depth}}").status != 2
