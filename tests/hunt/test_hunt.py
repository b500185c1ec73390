"""`--seconds` is set so high that only the seed decides these outcomes."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import batch2048
from batch2048.board import rules
from batch2048.board.rules import tile_count
from batch2048.hunt.cover import cover
from batch2048.hunt.mistakes.standard import standard_set
from tests.support import is_running, posix_only, program, start, wait_until

pytestmark = posix_only

# What contest_entry.cpp does, and the end of the line that names it.
CAUSES = {
    "merges_again": "[merges-twice]",
    "cascades": "[merges-twice]",
    "wrong_side": "[wrong-end]",
    "always_forward": "[wrong-end]",
    "no_gap": "[no-gap]",
    "one_merge": "[one-merge]",
    "none:DUR": "never plays left [missing-move]",
    "no_repeat": "[no-repeat]",
    "must_merge": "[must-merge]",
    "ignores_start": "[ignores-start]",
    "only_at_full_depth": "[leaves-only]",
    "shared_board": "[no-restore]",
    "moves_its_argument:RDLU": "[no-restore]",
    "one_too_few": "--depth 4 [depth-4]",
    "one_too_many": "--depth 6 [depth-6]",
    "one_saved_board": "[shared-save]",
    "one_saved_board+skips_still_moves:URDL": "[shared-save]",
    "visited_ignores_depth": "[seen-at-any-depth]",
    "cuts_trailing": "[cuts-trailing]",
} | dict.fromkeys(
    [
        "rotation_not_undone",
        "stops_at_1024",
        "small_arrays",
        "merges_again+must_merge",
    ]
)


@pytest.fixture
def stream(entry):
    return lambda mistake: entry(mistake).replace("=cmd:", "=stream:")


def caught_on(ended):
    return int(re.search(r"fails on board (\d+)", ended.err)[1])


def standard_texts(depth):
    return [rules.judge_text(board) for board in standard_set(depth)]


def found_board():
    return [list(map(int, line.split())) for line in Path("board.txt").read_text().splitlines()[1:]]


@pytest.mark.parametrize("mistake", CAUSES)
def test_each_mistake_is_caught_shrunk_and_named_if_it_can_be(cli, entry, stream, mistake):
    ended = cli("hunt", "--solver", stream(mistake), "--seconds", 200, "-o", "board.txt")
    board = found_board()
    assert ended.status == 1
    assert ended.out.startswith(Path("board.txt").read_text())
    assert f"true answer at depth 5: {batch2048.solve(board).max_tile}" in ended.out
    assert 1 <= tile_count(board) <= 10
    assert len(board) <= 20
    assert {tile for row in board for tile in row} <= {0, *(2**exponent for exponent in range(1, 11))}
    assert list(batch2048.compare([board], [entry(mistake)])["correct"]) == [False]
    assert caught_on(ended) <= 40
    causes = re.findall("likely cause: .*", ended.out)
    assert [cause.endswith(CAUSES[mistake] or "no cause") for cause in causes] == [True] * bool(CAUSES[mistake])
    assert ("they part" in ended.out) == (bool(causes) and not re.search("depth|save|trail", causes[0].split()[-1]))


def test_the_line_on_which_the_two_part_is_shown(cli, stream):
    out = cli("hunt", "--solver", stream("merges_again"), "--depth", 1, "--seconds", 200).out
    lines = re.search(
        r"move 1 \((\w+)\) of its solution .*\n  before(.*)\n  rightly(.*)\n  the solver(.*)", out
    ).groups()
    way = 1 if lines[0] in ("left", "up") else -1
    before, rightly, wrongly = ([int(tile) for tile in line.replace(".", "0").split()][::way] for line in lines[1:])
    assert (rules.slide(before), max(wrongly)) == (rightly, 2 * max(rightly))


def test_the_same_seed_gives_the_same_board(cli, stream):
    first, second = (cli("hunt", "--solver", stream("shared_board"), "--seed", 5, "--seconds", 200) for _ in range(2))
    assert first.out == second.out != ""


@pytest.mark.parametrize("options", [[], ["--depth", 0], ["--depth", 3, "--max-size", 2, "--max-tile", 2]], ids=str)
def test_a_correct_solver_is_not_accused(cli, entry, options):
    ended = cli("hunt", "--solver", entry("bounded:DRUL"), "--seconds", 0.7, "-o", "board.txt", *options)
    assert (ended.status, ended.out, Path("board.txt").exists()) == (0, "", False)
    assert re.search(r"right on all .* standard set.*The slowest took [\d.]+ s, on a board of \d+ × \d+", ended.err)


def test_the_standard_set_is_finished_however_short_the_time_is(cli, entry):
    ended = cli("hunt", "--solver", entry("none"), "--solver", entry("small_arrays"), "--seconds", 1e-9, "-j", -1)
    assert "none was right on all 40 boards tried, the whole standard set among them" in ended.err
    assert (ended.status, caught_on(ended) > 32) == (1, True)


@pytest.mark.parametrize(("fault", "said"), [("sys.exit(9)", "exit status 9"), ("time.sleep(99)", "no answer in 1 s")])
def test_a_solver_that_dies_or_hangs(cli, fault, said):
    Path("mine.py").write_text(
        f"import sys, time\nsize, *tiles = map(int, sys.stdin.read().split())\nif size > 1: {fault}\nprint(*tiles)"
    )
    ended = cli("hunt", "--solver", f"m=cmd:{sys.executable} -S mine.py", "--time-limit", 1, "-o", "board.txt")
    assert said in ended.out
    assert (len(found_board()), sum(map(sum, found_board()))) == (2, 2)


def test_tiles_of_16_bits_are_caught_in_the_standard_set(cli, stream):
    ended = cli("hunt", "--solver", stream("short_tiles"), "--seconds", 200, "-o", "board.txt")
    assert caught_on(ended) <= 40
    assert "true answer at depth 5: 32768" in ended.out
    assert tile_count(found_board()) == 32


def test_the_usual_cuts_save_nothing_on_the_first_large_board():
    level = [next(list(map(list, board)) for board in standard_set(5) if len(board) == 20)]
    for _ in range(4):
        moved = [(board, rules.move(board, move)) for board in level for move in rules.MOVES]
        assert all(before != after and rules.largest_tile(after) == 1024 for before, after in moved)
        level = [after for _, after in moved]
    assert len(set(map(str, level))) > 0.9 * 4**4


def test_a_hungry_solver_is_caught_at_once_and_its_test_is_not_shrunk(cli):
    Path("mine.py").write_text(
        "def f(board, depth):\n  b'x' * (len(board) > 15) * 2**26\n  return max(map(max, board))"
    )
    ended = cli("hunt", "--solver", "m=py:mine.py:f", "--depth", 0, "--memory-limit", 40, "--seconds", 99, "-o", "t/")
    assert caught_on(ended) == 1 + sum(len(board) <= 15 for board in standard_set(0))
    assert "m: used more than 40 MB" in ended.out
    assert Path("t/01.in").read_text().startswith("20\n")


def test_a_test_set_fails_every_caught_solver_and_depends_only_on_the_seed(cli, stream):
    mistakes = ["shared_board", "only_at_full_depth", "stops_at_1024", "small_arrays"]
    solvers = [word for mistake in mistakes for word in ("--solver", stream(mistake))]
    sets = []
    for jobs in (1, 3):
        ended = cli("hunt", *solvers, "--seconds", 200, "--jobs", jobs, "-o", f"tests{jobs}/")
        assert (ended.status, re.findall("== (.*)", ended.out)) == (1, mistakes)
        sets.append({file.name: file.read_text() for file in Path(f"tests{jobs}").iterdir()})
    assert sets[0] == sets[1]
    boards = [text for name, text in sets[0].items() if name.endswith(".in")]
    assert len(set(boards)) == len(boards)
    assert set(boards) >= set(standard_texts(5))
    assert len(re.findall(r"\) fails ", ended.out)) < len(mistakes)
    mistakes += ["no_repeat", "must_merge"]  # handed in late
    rows = batch2048.compare("tests1", [*map(stream, mistakes), "fast"], jobs=1)
    passed = rows.groupby("solver", observed=True)["correct"].all()
    assert dict(passed) == dict.fromkeys(mistakes, False) | {"fast": True}


def test_a_cover_has_no_board_to_spare():
    assert cover([{0, 1}, {0, 1}, {0, 2}, {0, 2}, {1}, {2}], [0, 1, 2]) == [1, 2]


def test_a_folder_of_sources(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    sources = {"broken": "(", "deaf": "print(2)", "right": "print(max(map(int, open(0).read().split()[1:])))"}
    Path("class").mkdir()
    for name, text in sources.items():
        Path(f"class/{name}.py").write_text(text)
    ended = cli("hunt", "--solvers", "class", "--depth", 0, "--seconds", 2, "-o", "boards.txt")
    assert "broken does not compile." in ended.err
    assert "right was right on all" in ended.err
    assert "== broken\nbroken: does not compile: SyntaxError" in ended.out
    assert "deaf: 2\nlikely cause: it never read its input" in ended.out
    assert Path("boards.txt").read_text().startswith("1\n4\n")
    assert all(text in Path("boards.txt").read_text() for text in standard_texts(0))
    assert "deaf: 2\nlikely cause: it never read" in cli("hunt", "class/deaf.py", "--depth", 0).out


@pytest.mark.parametrize(
    ("words", "depth"), [("none 6", 6), ("none 2", 2), ("merges_again", None), ("shared_board", None)]
)
def test_answers_that_fit_another_depth(cli, stream, words, depth):
    ended = cli("hunt", "--solver", stream(words).replace(" {depth}", ""), "--seconds", 200, "--max-size", 3)
    assert ended.status == 1
    assert re.findall(r"likely cause: .* --depth (\d+)", ended.out) == ([str(depth)] if depth else [])


@pytest.mark.parametrize("output", ["mine.py", "helper.py", "notes.txt"])
def test_the_output_replaces_only_boards(cli, output):
    files = {"mine.py": "import helper\ninput()\nprint(1)", "helper.py": "", "notes.txt": "2 ideas\n"}
    for name, text in files.items():
        Path(name).write_text(text)
    assert cli("hunt", "mine.py", "-o", output).status == 2
    assert Path(output).read_text() == files[output]
    Path("board.txt").write_text("2\n2 2\n0 0\n")
    assert cli("hunt", "mine.py", "-o", "board.txt").status == 1
    assert found_board() == [[2]]


def test_a_test_set_records_its_depth(cli, stream):
    cli("hunt", "--solver", stream("no_gap"), "--depth", 2, "-o", "tests/")
    assert {(row["depth"], row["correct"]) for row in cli("solve", "tests").rows} == {("2", "true")}


def test_a_hunt_ends_when_it_has_tried_every_board(cli, stream):
    words = "hunt", "--solver", stream("none"), "--max-size", 2, "--max-tile", 8, "--seconds", 999
    assert f"right on all {(4 - 1) + (4**4 - 1)} boards" in cli(*words).err
    assert cli(*words, "-q") == (0, "", "")


def test_each_wrong_revision_gets_a_board(cli):
    def git(*words):
        command = [program("git"), "-c", "user.name=t", "-c", "user.email=t@example.com", *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    git("init")
    hashes = []
    for subject, answer in (("Start", "max"), ("Add them \x1b[1m", "sum"), ("Go back", "max")):
        Path("sol.py").write_text(f"print({answer}(map(int, open(0).read().split()[1:])))  # {len(subject)}")
        git("add", "sol.py")
        git("commit", "-m", subject)
        hashes.append(git("rev-parse", "HEAD")[:7])
    quickly = "--depth", 0, "--max-size", 2, "--max-tile", 2

    ended = cli("hunt", f"sol.py@{hashes[0]}..HEAD", *quickly)
    assert re.findall("== .*\n.*", ended.out) == [f"== sol@{hashes[1]} (Add them \\x1b[1m)\n2"]
    assert f"sol@{hashes[2]} was right" in ended.err
    ended = cli("hunt", "sol.py@HEAD~1", "sol.py@HEAD", *quickly)
    assert re.findall("== (.*)", ended.out) == ["sol@HEAD~1"]


def test_ctrl_c_ends_a_hunt_and_its_solvers(tmp_path):
    pid = tmp_path / "pid"
    hang = f"h=cmd:sh -c 'read size; test $size = 1 && exec cat; echo $$ > {pid}; exec sleep 999'"
    with start("hunt", "--solver", hang, "--time-limit", 999, "--depth", 0) as hunt:
        solver = int(wait_until(lambda: pid.exists() and pid.read_text()))
        hunt.send_signal(signal.SIGINT)
        assert hunt.wait() == 130
    assert not is_running(solver)


def test_show_needs_no_id_for_one_board_and_says_when_a_target_was_missed(cli):
    Path("one.txt").write_text("2\n2 2\n0 4\n")
    Path("two.txt").write_text("1\n2\n1\n4\n")
    assert cli("show", "one.txt").out.startswith("1: 8, by LU\n")
    assert "pick one with --id" in cli("show", "two.txt").err
    for target, remark in ((8, ""), (16, " (the target 16 was missed)")):
        cli("solve", "one.txt", "--target", target, "-o", f"{target}.csv")
        assert cli("show", f"{target}.csv").out.startswith(f"1: 8, by LU{remark}\n")
