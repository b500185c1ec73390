#!/usr/bin/env python3
"""Test the wheel, with no numba and the lowest version of each dependency. Needs Python 3.11 or 3.12.

Then test it beside the oldest numba, which an install must leave working.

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
    "tests/pool/test_backends.py",
    "tests/runner/test_batches.py",
    "tests/runner/test_released.py",
    "tests/reports/test_page.py::test_fifty_solvers_are_all_on_the_page",
]
TEST_TOOLS = ["duckdb", "hypothesis", "polars", "pytest", "pytest-timeout", "pytest-xdist"]
NEEDED_BY_TESTS = ["data", "docs", "scripts", "tests"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
USERS_NUMBA = "import numba; assert numba.njit(lambda number: number + 1)(1) == 2; print('numba', numba.__version__)"


def lowest(needs: list[str]) -> list[str]:
    return [need.replace(">=", "==") for need in needs]


def install(*needs: str | Path) -> None:
    # Only what is imported gets compiled to bytecode.
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", *needs], check=True)


def run(folder: Path, *command: str | Path) -> None:
    """Outside the checkout, so that only the installed package is found, and with a cache that starts empty."""
    environment = os.environ | {"BATCH2048_CACHE_DIR": str(folder / "cache"), "PYTHONPATH": ""}
    subprocess.run(command, cwd=folder, env=environment, check=True)


def solve_sample(folder: Path) -> None:
    """Its boards have their expected answers, so a wrong one is a failure."""
    run(folder, PYTHON.with_name("batch2048"), "solve", "data/sample.csv", "-o", "sample.csv", "--quiet")


def main(folder: Path) -> None:
    for name in NEEDED_BY_TESTS:
        shutil.copytree(ROOT / name, folder / name)
    for file in [*ROOT.glob("*.md"), ROOT / "pyproject.toml"]:
        shutil.copy(file, folder)
    subprocess.run([sys.executable, "-m", "venv", "--clear", VENV], check=True)
    subprocess.run([PYTHON, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")

    # Without numba, an install takes the newest llvmlite, which is the one that the wheel was built with.
    needs = [need for need in PROJECT["dependencies"] if not need.startswith("llvmlite")]
    install(*lowest(needs + PROJECT["optional-dependencies"]["dask"]), *TEST_TOOLS, wheel)
    solve_sample(folder)
    run(folder, PYTHON, "-m", "pytest", *(sys.argv[1:] or MAIN_JOB))

    subprocess.run([PYTHON, "-m", "pip", "uninstall", "--quiet", "--yes", "batch2048"], check=True)
    install(*lowest(PROJECT["optional-dependencies"]["compile"]))
    install(wheel)
    run(folder, PYTHON, "-m", "pip", "check")
    run(folder, PYTHON, "-c", USERS_NUMBA)
    solve_sample(folder)


if __name__ == "__main__":
    with TemporaryDirectory() as outside:
        main(Path(outside))
