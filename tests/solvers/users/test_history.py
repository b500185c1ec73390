import os
import re
import signal
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import batch2048
from batch2048.errors import UserError
from batch2048.solvers.choosing import history
from batch2048.solvers.choosing.history import WORKING_TREE, Revision, histories_in
from batch2048.solvers.choosing.specs import prepared, solvers_from
from tests.solvers.users.direct import commit, git, write
from tests.support import posix_only, rows_of, start, wait_until

pytestmark = posix_only

BULK = "".join(f"# line {number}, by which git knows the file again\n" for number in range(20))


def prints(tile):
    return f"{BULK}print({tile})\n"


def commits_of(spec):
    [revisions] = histories_in(solvers_from([spec]))
    return [revision.commit for revision in revisions]


def answers_of(spec):
    frame = batch2048.compare([[[2]]], [spec], jobs=1)
    return [tile if status == "ok" else error for status, tile, error in frame[["status", "max_tile", "error"]].values]


def test_only_commits_that_changed_the_file_or_what_it_uses():
    first = commit({"src/sol.py": "import helper\nprint(helper.TILE)", "src/helper.py": "TILE = 2"}, "Start")
    commit({"README.md": "sol.py uses helper", "src/other.py": ""})
    second = commit({"src/helper.py": "TILE = 4"}, "Mend <b>한글</b> %s")
    Path("src/sol.py").chmod(0o755)
    commit()
    write({"src/helper.py": "TILE = 8"})
    assert histories_in(solvers_from(["fast", f"mine=src/sol.py@{first}.."])) == [
        [
            Revision("mine", f"mine@{first[:7]}", first, "Start"),
            Revision("mine", f"mine@{second[:7]}", second, "Mend <b>한글</b> %s"),
            Revision("mine", "mine", WORKING_TREE, ""),
        ]
    ]
    os.chdir("src")
    assert answers_of(f"sol.py@{first}..") == [2, 4, 8]
    names = [solver.name for solver in solvers_from(["sol.py@HEAD~3..HEAD"])]
    assert names == [f"sol@{first[:7]}", f"sol@{second[:7]}"]


def test_a_working_tree_that_is_unchanged_is_not_timed_twice():
    commits = [commit({"a.py": prints(tile)}) for tile in (2, 4)]
    git("tag", "-a", "v1.0", "-m", "a release", commits[0])
    assert commits_of("a.py@v1.0..") == commits


def test_it_follows_first_parents():
    first = commit({"a.py": prints(2)})
    git("checkout", "-b", "side")
    side = [commit({"a.py": prints(tile)}) for tile in (4, 8)]
    git("checkout", "main")
    elsewhere = commit({"b.py": ""})
    assert commits_of("a.py@main..side") == [elsewhere, *side]
    git("merge", "--no-ff", "side", "-m", "Merge")
    assert commits_of(f"a.py@{first}..main") == [first, git("rev-parse", "HEAD")]


@pytest.mark.parametrize("name", ["old.py", "middle.py", "src/new.py"])
def test_a_renamed_file_is_followed_from_any_of_its_names(name):
    first = commit({"old.py": prints(2)})
    commit({"old.py": prints(4)})
    git("mv", "old.py", "middle.py")
    commit()
    commit({"middle.py": prints(8)})
    Path("middle.py").unlink()
    commit({"src/new.py": prints(16)})
    write({"src/new.py": prints(32)})
    assert answers_of(f"{name}@{first}..") == [2, 4, 8, 16, 32]


def test_a_revision_that_does_not_compile_or_lacks_the_file_fails_its_own_rows():
    first = commit({"a.py": prints(2)})
    commit({"a.py": "print("})
    Path("a.py").unlink()
    commit()
    commit({"a.py": "import later\nprint(4)"})
    commit({"later.py": ""})
    said = ["2", "does not compile: SyntaxError", "does not compile: a.py is not in revision", "ModuleNotFound", "4"]
    answers = list(map(str, answers_of(f"a.py@{first}..HEAD")))
    assert [answer[: len(words)] for answer, words in zip(answers, said, strict=True)] == said


@pytest.mark.parametrize(
    ("span", "said"),
    [
        ("HEAD..HEAD", "is empty: nothing has changed after HEAD"),
        ("HEAD..", "is empty"),
        ("HEAD..HEAD~1", "HEAD comes after HEAD~1; write HEAD~1..HEAD"),
        ("..HEAD", "no range"),
        ("HEAD~1...HEAD", "no range"),
        ("absent..HEAD", "git knows no revision 'absent' in [^;]*$"),
        ("HEAD~1..--all", "git knows no revision"),
    ],
)
def test_a_range_that_holds_nothing_is_refused(span, said):
    for tile in (2, 4):
        commit({"a.py": prints(tile)})
    with pytest.raises(UserError, match=said):
        solvers_from([f"a.py@{span}"])


def test_a_range_that_starts_before_the_file_names_a_better_start():
    commit({"b.py": ""})
    commits = [commit({"a.py": prints(tile)}) for tile in (2, 4)]
    with pytest.raises(UserError, match="is not in revision HEAD~2") as refusal:
        solvers_from(["a.py@HEAD~2..HEAD"])
    assert commits_of(re.search(r"write (\S+)", str(refusal.value))[1]) == commits
    with pytest.raises(UserError, match=r"c\.py is in no commit"):
        solvers_from(["c.py@HEAD~2..HEAD"])


def test_a_shallow_clone_is_refused_where_it_lacks_commits():
    commits = [commit({"a.py": prints(tile)}) for tile in (2, 4, 8, 16)]
    git("tag", "v1", commits[0])
    git("clone", "--depth=2", Path.cwd().as_uri(), "clone")
    os.chdir("clone")
    assert commits_of("a.py@HEAD~1..") == commits[2:]
    with pytest.raises(UserError, match=r"no revision 'v1'.*git fetch --unshallow"):
        solvers_from(["a.py@v1.."])
    git("fetch", "--depth=1", "origin", "tag", "v1")
    with pytest.raises(UserError, match=r"no way from v1 to HEAD.*git fetch --unshallow"):
        solvers_from(["a.py@v1.."])
    git("fetch", "--unshallow")
    assert commits_of("a.py@v1..") == commits


def test_only_the_commits_that_matter_are_copied_and_git_is_asked_a_few_times_for_each(monkeypatch, builds):
    commits = []
    for number in range(10):
        commits.append(commit({"a.py": prints(number)}))
        commit({f"data/test{number}.txt": ""})
    questions = []
    ask = history.git
    monkeypatch.setattr(history, "git", lambda *words: questions.append(words) or ask(*words))
    assert commits_of(f"a.py@{commits[0]}..") == commits
    assert (len(list(builds.iterdir())), len(questions)) == (10, 19 + 2)


def test_a_range_that_means_other_commits_has_other_versions():
    def versions():
        return [prepared(solver).version for solver in solvers_from(["a.py@HEAD~1..HEAD"])]

    for tile in (2, 4):
        commit({"a.py": prints(tile)})
    before = versions()
    assert versions() == before
    git("commit", "--amend", "-m", "Another subject")
    assert [now == earlier for now, earlier in zip(versions(), before)] == [True, False]


def test_a_history_resumes_unless_its_range_has_moved(cli):
    hold = Path("hold").absolute()
    waits = f"import os\ninput()\ntile = input()\nif tile == '4' and os.path.exists('{hold}'): os.system('sleep 999')\n"
    commits = [commit({"a.py": f"{waits}print(tile)  # {number}"}) for number in range(2)]
    write({"boards.txt": "1\n2\n" * 3 + "1\n8\n1\n4\n", "hold": ""})
    command = "compare", "boards.txt", "--solver", "a.py@HEAD~1..HEAD", "--time-limit", 999, "-j", 1, "-o", "out.csv"
    stopped = start(*command)
    try:
        wait_until(lambda: any("sleep" in name for name in names_below(stopped.pid)))
    finally:
        stopped.send_signal(signal.SIGINT)
    assert "--resume" in stopped.communicate()[1]
    hold.unlink()

    git("commit", "--amend", "-m", "Another subject")
    assert "can't resume: the solver version changed" in cli(*command, "--resume").err
    git("reset", "--soft", commits[1])
    resumed = cli(*command, "--resume", "--quiet")
    assert (resumed.status, resumed.err) == (0, "")
    assert [row["correct"] for row in rows_of(Path("out.csv").read_text())] == ["true"] * 10


def names_below(pid):
    with suppress(psutil.Error):
        return [child.name() for child in psutil.Process(pid).children(recursive=True)]
    return []
