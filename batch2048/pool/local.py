"""Only until runner/run.py calls choice.py."""

from typing import Any

from batch2048.pool.choice import _pool_for, workers_for
from batch2048.pool.handover import Handover


def LocalPool(jobs: Any, solvers: Any, stand_in: bool, warm_up: Any) -> Any:
    pool: Any = _pool_for(workers_for(jobs), solvers, warm_up[0], stand_in)
    has_room = pool.has_room
    pool.has_room = lambda *asked: isinstance(pool, Handover) if asked else has_room()
    return pool
