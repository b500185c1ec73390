#!/usr/bin/env python3
"""Test the wheel, with no numba and the lowest version of each dependency. Needs Python 3.11 or 3.12.

python scripts/lowest_versions.py          the main job: every format in and out, workers, resume, the page
python scripts/lowest_versions.py tests    all tests, or whatever else pytest takes
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / "build" / "lowest"
PYTHON = VENV / ("Scripts" if os.name == "nt" else "bin") / "python"
MAIN_JOB = [
    "tests/test_api.py",
    "tests/cli",
    "tests/inputs/test_results.py",
    "tests/runner/test_released.py",
    "tests/analysis/test_page.py::test_fifty_solvers_are_all_on_the_page",
]
TEST_TOOLS = ["duckdb", "hypothesis", "polars", "pytest", "pytest-timeout", "pytest-xdist"]
NEEDED_BY_TESTS = ["data", "docs", "scripts", "tests"]


def install() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    floors = [need.replace(">=", "==") for need in project["dependencies"] + project["optional-dependencies"]["dask"]]
    subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    # Only what is imported gets compiled to bytecode.
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", *floors, *TEST_TOOLS, ROOT], check=True)


def test(folder: Path) -> int:
    """Outside the checkout, so that only the installed package is found, and with an empty cache."""
    for name in NEEDED_BY_TESTS:
        shutil.copytree(ROOT / name, folder / name)
    for name in ("README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONPATH": ""}
    solve = [str(PYTHON.with_name("batch2048")), "solve", "data/sample.csv", "-o", "sample.csv", "--quiet"]
    subprocess.run(solve, cwd=folder, env=environment, check=True)
    return subprocess.call([PYTHON, "-m", "pytest", *(sys.argv[1:] or MAIN_JOB)], cwd=folder, env=environment)


if __name__ == "__main__":
    install()
    with TemporaryDirectory() as outside:
        sys.exit(test(Path(outside)))
