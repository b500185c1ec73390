"""How many workers are meant."""

import multiprocessing
import os
from functools import cache
from importlib import import_module
from types import ModuleType

from batch2048.threads import in_threads


def job_count(jobs: int | None) -> int:
    """By default all usable cores, but 1 inside another pool's worker. As in joblib, -1 is all and -2 all but one."""
    if jobs is None:
        return 1 if multiprocessing.parent_process() else imported_joblib().cpu_count()
    return jobs if jobs > 0 else max(imported_joblib().cpu_count() + 1 + jobs, 1)


@cache
def imported_joblib() -> ModuleType:
    """That takes a while, and Ctrl-C in the middle would leave it broken for the caller's next call."""
    [joblib] = in_threads(_import_quietly, ["joblib"], 1, stop=lambda: None)
    return joblib


def _import_quietly(name: str) -> ModuleType:
    """joblib sets a variable in the environment, which is not ours to change."""
    was_set = "KMP_INIT_AT_FORK" in os.environ
    module = import_module(name)
    if not was_set:
        os.environ.pop("KMP_INIT_AT_FORK", None)
    return module
