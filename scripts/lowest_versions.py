#!/usr/bin/env python3
"""Run tests on the lowest version of each dependency that pyproject.toml allows. Needs Python 3.11 or 3.12.

python scripts/lowest_versions.py          the main job: every format in and out, workers, resume, the page
python scripts/lowest_versions.py tests    all tests, or whatever else pytest takes
"""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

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

if __name__ == "__main__":
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    floors = [own.replace(">=", "==") for own in project["dependencies"] + project["optional-dependencies"]["dask"]]
    subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", *floors, *TEST_TOOLS, "-e", "."], cwd=ROOT, check=True)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(VENV / "cache")}
    sys.exit(subprocess.call([PYTHON, "-m", "pytest", *(sys.argv[1:] or MAIN_JOB)], cwd=ROOT, env=environment))
