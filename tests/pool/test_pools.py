"""What holds for every pool, and how the scheduler shares one out."""

import itertools
import os
import threading
from contextvars import copy_context

import joblib
import pytest

from batch2048.options import spelled
from batch2048.ownership import is_command
from batch2048.pool import scheduler
from batch2048.pool.choice import scheduler_for, workers_for
from batch2048.pool.cores import job_count
from batch2048.pool.in_order import in_order
from batch2048.pool.scheduler import Scheduler
from batch2048.pool.spill import spill
from batch2048.pool.tasks import Task, Turn, perform
from batch2048.solvers.interface import Stop
from batch2048.threads import in_threads

KINDS = {
    "brief": lambda feed: scheduler_for(feed, workers_for(2), 1000),
    "thread": lambda feed: scheduler_for(feed, workers_for(1), 0),
    "process": lambda feed: scheduler_for(feed, workers_for(2), 0, starts_in_parent=False),
    "joblib": lambda feed: scheduler_for(feed, workers_for(2, "threading"), 0),
}


def result_of(task, kind):
    def job():
        return (yield task)

    [result] = KINDS[kind]([job()]).results()
    return result


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("for_command", "spelling"), [(True, "--keep"), (False, "keep=")])
def test_a_task_spells_options_as_its_parent_does(kind, for_command, spelling):
    context = copy_context()
    context.run(is_command.set, for_command)
    assert context.run(result_of, Task(spelled, ("keep",), is_brief=True), kind) == spelling


def pid_of_worker(_):
    return os.getpid()


def pids_of_inner_workers():
    return set(in_order(pid_of_worker, range(20), 2))


def test_a_task_starts_no_workers(monkeypatch):
    monkeypatch.setattr("batch2048.pool.in_order.SMALL_JOB_SECONDS", 0)
    assert perform(Stop(), pids_of_inner_workers, (), True).result == {os.getpid()}


def test_a_negative_count_is_as_in_joblib():
    assert [job_count(jobs) for jobs in (-1, -2, -999, 3)] == list(map(joblib.effective_n_jobs, (-1, -2, -999, 3)))


class InTurn:
    """A pool whose tasks end in the order in which they came."""

    def __init__(self, workers):
        self.workers, self.running = workers, []

    def size(self):
        return self.workers

    def grow(self, wanted):
        pass

    def has_room(self):
        return len(self.running) < self.workers

    def submit(self, ticket, call):
        self.running.append((ticket, perform(Stop(), *call)))

    def finished(self, seconds):
        return [self.running.pop(0)] if self.running and seconds else []

    def close(self, is_orderly):
        pass


@pytest.fixture
def steady_clock(monkeypatch):
    class Clock:
        perf_counter = itertools.count(step=0.01).__next__

    monkeypatch.setattr(scheduler, "time", Clock)


def quick_job(result, ended):
    yield Turn(0)
    yield Task(int, ())
    ended.append(result)
    return result


def slow_job(is_done):
    """As a board with a thousand subtrees that are always waiting."""

    def ask():
        yield Task(int, ())

    def deal():
        for _ in range(10_000):
            yield Turn(0, tasks=1000, slow=True)
            if is_done():
                return
            yield ask()
        pytest.fail("it waited in vain")

    yield [deal()]
    return "slow"


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_quick_jobs_pass_a_slow_one_and_wait_in_order_on_disk(monkeypatch, steady_clock, workers):
    ended, spilled = [], []
    monkeypatch.setattr(scheduler, "spill", lambda *arguments: spilled.append(1) or spill(*arguments))
    feed = [slow_job(lambda: len(ended) == 200), *(quick_job(number, ended) for number in range(200))]
    assert list(Scheduler(feed, InTurn(workers), 0).results()) == ["slow", *range(200)]
    assert len(spilled) == 200 - scheduler.HELD_IN_MEMORY


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_endless_quick_jobs_do_not_starve_a_slow_one(steady_clock, workers):
    ended, turns = [], itertools.count()
    quick = (quick_job(number, ended) for number in range(1000))
    results = Scheduler(itertools.chain([slow_job(lambda: next(turns) == 100)], quick), InTurn(workers), 0).results()
    assert next(results) == "slow"
    assert 30 < len(ended) < 300


def test_only_so_many_jobs_wait_for_slow_boards(steady_clock):
    feed = iter([slow_job(lambda: next(turns) == 1000), *(slow_job(lambda: False) for _ in range(200))])
    turns = itertools.count()
    assert next(Scheduler(feed, InTurn(2), 0).results()) == "slow"
    assert scheduler.MOST_HELD_UP < 200 - len(list(feed)) < 2 * scheduler.MOST_HELD_UP


def test_threads_keep_the_order_and_the_callers_context():
    context = copy_context()
    context.run(is_command.set, True)
    threads = threading.active_count()
    assert context.run(in_threads, spelled, iter("abcde"), 3) == ["--a", "--b", "--c", "--d", "--e"]
    assert threading.active_count() == threads


def test_the_first_error_stops_the_threads_and_is_raised():
    stopped, both_run, ended = threading.Event(), threading.Barrier(2), []

    def work(number):
        both_run.wait(120)
        if number == 1:
            raise ZeroDivisionError
        stopped.wait(120)
        ended.append(number)

    with pytest.raises(ZeroDivisionError):
        in_threads(work, itertools.count(), 2, stopped.set)
    assert ended == [0]
