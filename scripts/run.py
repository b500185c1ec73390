#!/usr/bin/env python3
"""Run a command of the project's virtual environment, .venv, and set that up first if need be.

python scripts/run.py batch2048 solve data/sample.csv
python scripts/run.py pytest
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def set_up(extra: str) -> None:
    stamp, wanted = VENV / f"installed-{extra}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {VENV} ...", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    install = ["-m", "pip", "install", "--quiet", "--editable", f".[{extra}]"]
    subprocess.run([PROGRAMS / "python", *install], cwd=ROOT, stdout=sys.stderr, check=True)
    subprocess.run([PROGRAMS / "python", "-m", "compileall", "-q", "batch2048"], cwd=ROOT)  # as a plain install does
    stamp.write_bytes(wanted)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036 - this script meets whatever Python the user has
        sys.exit("batch2048 needs Python 3.11 or later")
    set_up("compile" if sys.argv[1] == "batch2048" else "dev")
    command = [str(PROGRAMS / sys.argv[1]), *sys.argv[2:]]
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    if os.name == "posix":
        os.execv(command[0], command)
    sys.exit(subprocess.call(command))
