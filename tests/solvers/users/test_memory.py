import os

import psutil
import pytest

from batch2048.solvers.users.warden.family import megabytes_of_group
from tests.solvers.users.direct import TEMPLATES, linux_only, misbehaving, run, tiles
from tests.support import posix_only, program

pytestmark = posix_only

# It stops by itself at 2 GB, in case the limit doesn't work.
RUNAWAY = "hoard = [b'x' * 2**20 + time.sleep(0.0005).__repr__().encode() for _ in range(2000)]; time.sleep(999)"
FORKS = "for _ in range(3):\n  if not os.fork():\n    {}; time.sleep({}); os._exit(0)\nfor _ in range(3): os.wait()"


def test_peak_memory_is_the_programs_own():
    small, large, _ = run(misbehaving("cmd", "ballast = b'x' * 200 * 2**20"))
    assert small.peak_mb < 40 < 200 < large.peak_mb < 260


@pytest.mark.parametrize("kind", TEMPLATES)
def test_a_runaway_is_ended_and_costs_one_row(kind):
    first, runaway, last = run(misbehaving(kind, RUNAWAY), memory_limit=100)
    assert (first.tile, runaway.status, runaway.verdict, last.tile) == (2, "memory", "MLE", 8)
    assert runaway.error == "used more than 100 MB"
    assert 100 < runaway.peak_mb < 1900


def test_a_peak_one_kilobyte_over_the_limit_reads_as_over_it():
    from batch2048.solvers.users.warden.child import rounded_up  # that module needs POSIX

    assert (rounded_up(100), rounded_up(100 + 1 / 1024)) == (100, 100.1)


@linux_only
@pytest.mark.parametrize("kind", TEMPLATES)
def test_a_short_peak_counts_for_its_own_board(kind):
    assert tiles(misbehaving(kind, "len(b'x' * 45 * 2**20)"), memory_limit=50) == [2, "used more than 50 MB", 8]


@linux_only
def test_a_peak_between_two_readings_counts_however_large_the_caller_is():
    hungry = "d=cmd:sh -c 'read size; dd if=/dev/zero of=/dev/null bs=20M count=1 status=none && echo 2'"
    assert tiles(hungry, [[[2]]] * 10, memory_limit=20) == ["used more than 20 MB"] * 10


@pytest.mark.parametrize("kind", TEMPLATES)
def test_memory_that_is_only_reserved_is_free(kind):
    assert tiles(misbehaving(kind, "import mmap; held = mmap.mmap(-1, 2**30); time.sleep(0.1)"), memory_limit=100) == [
        2,
        4,
        8,
    ]


@pytest.mark.parametrize("first", ["pass", pytest.param("os.setsid()", marks=linux_only)])
def test_the_processes_of_a_solver_count_together(first):
    fault = FORKS.format(f"{first}; own = b'x' * 50 * 2**20", 999)
    assert tiles(misbehaving("cmd", fault), memory_limit=100) == [2, "used more than 100 MB", 8]


@linux_only
def test_what_they_share_counts_once():
    fault = "shared = b'x' * 50 * 2**20\n" + FORKS.format("pass", 0.3)
    assert tiles(misbehaving("cmd", fault), memory_limit=130) == [2, 4, 8]


def test_a_limit_below_the_wardens_own_size_is_fair():
    assert tiles("e=cmd:echo 2", [[[2]]], memory_limit=6) == [2]


def test_without_proc_a_group_is_weighed_by_ps():
    program("ps")
    assert megabytes_of_group(os.getpgrp()) > psutil.Process().memory_info().rss / 2**21
