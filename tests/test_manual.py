"""The README and the guides do what they show, and the manual's links lead somewhere.

A page's `sh` and `python` blocks are run in order, in a folder that has data/ and scripts/. A `text` block straight
after one is what it prints, apart from numbers and spacing; a line `...` stands for any lines. A command that fails
on purpose ends in `# exit status N`. Blocks in other languages, such as `bash` and `py`, need more than this machine.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, posix_only, program

RUNNABLE = [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/*.md"))]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]

BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?")
END_OF_BLOCK = "\x1e"
# It runs a page's Python blocks in one namespace, and its commands in one folder.
DRIVER = f"""
import ast, subprocess, sys
namespace = {{"__name__": "__main__"}}
for language, code in ast.literal_eval(sys.argv[1]):
    if language == "sh":
        subprocess.run(["bash", "-e", "-c", code], check=True)
    else:
        exec(code, namespace)
    print(end={END_OF_BLOCK!r}, flush=True)
"""


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def runnable(script):
    """The environment is set up already, and these tests are running."""
    script = script.replace("python scripts/run.py pytest", "pytest --version").replace("python scripts/run.py ", "")
    return re.sub(r"(?m)\s+# exit status (\d+)$", r' && status=0 || status=$?; test "$status" = \1', script)


def skeleton(line):
    """Times differ from run to run, and with them their units and the widths of columns."""
    line = re.sub(r"( WA +\d+/\d+) .*", r"\1", line)  # a busy machine may find no time to name the cause
    line = re.sub(r"\d[\d,.]*(e-?\d+)?( ?(ns|µs|ms|s|min)\b)?", "0", re.sub(r"\b[0-9a-f]{7,40}\b", "0", line))
    return "".join(line.split())


def first_missing_line(shown, printed):
    lines = iter(filter(None, map(skeleton, printed.splitlines())))
    may_skip = False
    for line in filter(str.strip, shown.splitlines()):
        if line.strip() == "...":
            may_skip = True
        elif skeleton(line) in lines if may_skip else skeleton(line) == next(lines, None):
            may_skip = False
        else:
            return line
    return None


@posix_only
@pytest.mark.parametrize("page", RUNNABLE, ids=name_of)
def test_a_page_does_what_it_shows(page, tmp_path):
    blocks = [block for block in BLOCK.findall(page.read_text("utf-8")) if block[0] in ("sh", "python")]
    assert blocks
    for needed, sign in (("g++", ".cpp"), ("git", "git ")):
        if any(sign in code for _, code, _ in blocks):
            program(needed)
    for folder in ("data", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)

    steps = [(language, runnable(code) if language == "sh" else code) for language, code, _ in blocks]
    person = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    paths = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-u", "-c", DRIVER, repr(steps)],
        cwd=tmp_path,
        env=os.environ | person | paths,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout[-3000:]
    outputs = re.sub("batch2048: compiling for this CPU.*\n", "", done.stdout).split(END_OF_BLOCK)
    for (_, code, shown), printed in zip(blocks, outputs):
        assert first_missing_line(shown, printed) is None, f"{code}\nprinted\n{printed}"


def test_what_a_page_shows_is_really_compared():
    assert first_missing_line("a 1 ms\n...\nc", "a  2.5 s\n\nb\nc\nd") is None
    assert first_missing_line("a\nc", "a\nb\nc") == "c"
    assert first_missing_line("...\nright", "wrong") == "right"


def prose_of(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each as its file and its anchor."""
    for link in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        if "://" not in link:
            file, _, anchor = link.partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    broken = [
        (file, anchor)
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert not broken


def test_the_readme_links_to_every_page_and_first_to_the_guide_to_solving():
    linked = [file for file, _ in links_of(ROOT / "README.md") if file.suffix == ".md"]
    assert linked[0].name == "solving.md"
    assert set(PAGES[1:]) <= set(linked)


def test_the_code_names_only_pages_that_exist():
    sources = [*ROOT.glob("batch2048/**/*.py"), *ROOT.glob("scripts/**/*.py")]
    named = {page for source in sources for page in re.findall(r"docs/[\w/-]+\.md", source.read_text("utf-8"))}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []
