"""How far a comparison of solvers can be trusted, and what it costs."""

from collections.abc import Callable

from benchmarks.harness import Bench

PARTS: list[Callable[[Bench], None]] = []
