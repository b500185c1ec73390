#!/usr/bin/env python3
"""Measure batch2048 against the C++ baseline, contest.cpp. Needs g++ and a POSIX system.

Every figure is a ratio of two measurements that alternate in this run, so that a busy machine slows
both. Answers are checked against the baseline wherever it finishes, and elsewhere replayed. Run nothing else meanwhile.
"""

import argparse
import compileall
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import backends, commands, comparing, everyday, releases, search, streams, tables
from benchmarks.harness import Bench

import batch2048

MODULES = [search, commands, everyday, tables, backends, comparing, streams, releases]
PARTS = {part.__name__: part for module in MODULES for part in module.PARTS}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="figures are the median, with the range")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--against", metavar="PYTHON", help="one with another release, to be measured beside this one")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(batch2048.__file__).parent, quiet=1)  # as an install does
    print(f"batch2048 {batch2048.__version__}, Python {platform.python_version()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        shared = Bench(Path(scratch), arguments.seed, arguments.rounds, arguments.against)
        for part_name in arguments.only:
            PARTS[part_name](shared)
