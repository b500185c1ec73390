import io
import re
import signal
import subprocess
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import batch2048
from batch2048.cli import main
from tests.support import ROOT, SAMPLE, program, rows_of

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A background job starts with Ctrl-C ignored, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_sessionstart(session):
    """Fills the cache once, before the parallel test processes start."""
    if not hasattr(session.config, "workerinput"):
        batch2048.compare([SAMPLE], ["fast", "backtrack", "exhaustive"], per_move=True, quiet=True)
        for name in ("sample.csv", "sample.txt", "sample.parquet"):
            batch2048.solve_many(ROOT / "data" / name)


class Ended(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return rows_of(self.out)


@pytest.fixture
def cli(capfd, monkeypatch, tmp_path):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        data = io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(data)))
        capfd.readouterr()
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as usage:
            status = usage.code
        out, err = capfd.readouterr()
        return Ended(status, out, re.sub("batch2048: compiling for this CPU.*\n", "", err))  # whichever test is first

    return run


@pytest.fixture(scope="session")
def entry(tmp_path_factory):
    """The solver spec of contest_entry.cpp with one of its mistakes."""
    binary = tmp_path_factory.mktemp("entry") / "entry"
    subprocess.run([program("g++"), "-O2", ROOT / "tests/contest_entry.cpp", "-o", binary], check=True)
    return lambda mistake: f"{mistake}=cmd:{binary} {mistake} {{depth}}"
