"""Exact batch solver for 2048 without new tiles: the largest tile, and the moves that make it.

The names in `__all__` are the public API. Every submodule is private.
"""

__version__ = "0.4.0"
__all__ = [
    "Score",
    "Solution",
    "compare",
    "generate",
    "grade",
    "move",
    "read_results",
    "report",
    "score",
    "solve",
    "solve_batches",
    "solve_many",
]

# Nothing is imported here, not even `typing`: see __main__.py. It also keeps `--help` quick.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from batch2048.api.datasets import compare, read_results, solve_batches, solve_many
    from batch2048.api.generating import generate
    from batch2048.api.grading import grade
    from batch2048.api.reporting import report
    from batch2048.api.scoring import Score, score
    from batch2048.api.solving import Solution, move, solve

_MODULES = {  # in api/
    "Solution": "solving",
    "move": "solving",
    "solve": "solving",
    "compare": "datasets",
    "read_results": "datasets",
    "solve_batches": "datasets",
    "solve_many": "datasets",
    "generate": "generating",
    "grade": "grading",
    "report": "reporting",
    "score": "scoring",
    "Score": "scoring",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'batch2048' has no attribute {name!r}")
    from importlib import import_module

    globals()[name] = getattr(import_module(f"batch2048.api.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
