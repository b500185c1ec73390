"""An option is declared once, and the command line, the API and resuming follow from that."""

import inspect
import re
from pathlib import Path

import pytest

import batch2048
from batch2048.inputs.layout.reading import Reading
from batch2048.options import spelled
from batch2048.ownership import is_command
from batch2048.puzzles.grading.options import GradeOptions
from batch2048.puzzles.wishes import Wishes
from batch2048.runner.options import Destination, Options
from tests.support import ROOT, SAMPLE

# Each function's command, and the declarations that they share.
TWINS = {
    "solve_many": ("solve", [Options, Reading]),
    "solve_batches": ("solve", [Options, Reading]),
    "compare": ("compare", [Options, Reading]),
    "grade": ("grade", [Options, Reading, GradeOptions]),
    "generate": ("generate", [Options, Wishes]),
    "report": ("report", [Options]),
}


def flags_of(cli, command):
    return set(re.findall(r"(?m)(?:^  |, )(--[\w-]+)", cli(command, "--help").out))


@pytest.mark.parametrize("function", TWINS)
def test_a_function_takes_its_commands_options_with_their_defaults(cli, function):
    command, kinds = TWINS[function]
    declared = {name: option for kind in kinds for name, option in kind.declarations().items()}
    keywords = dict(inspect.signature(getattr(batch2048, function)).parameters)
    if "solver" in keywords:
        keywords["solvers"] = keywords.pop("solver")
    flags = flags_of(cli, command)
    in_command = {name for name, option in declared.items() if option.flags[-1] in flags}
    assert set(keywords) & set(declared) == in_command
    for name in in_command:
        default = keywords[name].default
        if default not in (None, inspect.Parameter.empty):
            kind = next(kind for kind in reversed(kinds) if name in kind.declarations())
            assert kind.checked(name, default) == declared[name].default, name


def test_only_commands_parse_arguments():
    package = ROOT / "batch2048"
    importers = [file for file in package.rglob("*.py") if re.search("(from|import) argparse", file.read_text("utf-8"))]
    assert {file.relative_to(package).parts[0] for file in importers} == {"cli"}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--jobs", "0"], "--jobs: '0' is not a whole number"),
        (["--moves", "all"], "--moves: 'all' is not one of shortest, any"),
        (["--time-limit", "soon"], "--time-limit: 'soon' is not a number of seconds"),
        (["--column", "game"], "--column: 'game' is not ROLE=NAME"),
        (["--column", "id=a", "--column", "ID=b"], "two names to one role"),
        (["--resume", "--restart"], "contradict each other"),
        (["--depth"], "expected one argument"),
    ],
)
def test_a_wrong_option_gets_two_lines(cli, arguments, said):
    ended = cli("solve", ROOT / "data/sample.csv", *arguments)
    assert (ended.status, ended.out, len(ended.err.splitlines())) == (2, "", 2)
    assert said in ended.err


def test_the_api_names_a_wrong_option_by_its_keyword():
    with pytest.raises(ValueError, match=r"^time_limit: '0' is not a number of seconds"):
        batch2048.solve_many([SAMPLE], time_limit=0)
    with pytest.raises(ValueError, match=r"^log2: it takes True or False"):
        batch2048.solve_many([SAMPLE], log2="no")


def test_help_starts_with_the_common_options(cli):
    text = cli("solve", "--help").out
    places = [text.index(f"\n{title}") for title in ("common options", "what to ask", "how to read the input")]
    assert places == sorted(places)
    assert all(places[0] < text.index(f" {flag} ") < places[1] for flag in ("--output", "--keep-all", "--time-limit"))
    assert {option.flags[-1] for option in Destination.declarations().values()} <= flags_of(cli, "solve")


def test_short_flags_and_negative_jobs(cli):
    Path("in.csv").write_text("board\n2 2/0 4\n")
    ended = cli("solve", "in.csv", "-q", "-j", "-1")
    assert (ended.status, ended.err, ended.rows[0]["max_tile"]) == (0, "", "8")


@pytest.mark.parametrize(
    ("arguments", "in_command", "in_python"),
    [
        (["keep"], "--keep", "keep="),
        (["keep_all", True], "--keep-all", "keep_all=True"),
        (["shape", "4x4"], "--shape 4x4", "shape='4x4'"),
        (["columns", {"depth": "max moves"}], "--column 'depth=max moves'", "columns={'depth': 'max moves'}"),
    ],
)
def test_a_way_out_is_spelled_as_the_caller_would(arguments, in_command, in_python):
    assert spelled(*arguments) == in_python
    token = is_command.set(True)
    try:
        assert spelled(*arguments) == in_command
    finally:
        is_command.reset(token)
