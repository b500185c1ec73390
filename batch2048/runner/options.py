"""The options of a run: what to solve and how, and where the results go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from batch2048 import options
from batch2048.board.values.notation import ALL_TILES, whole_number
from batch2048.errors import UsageError, excerpt
from batch2048.options import Declared, Group, above_zero, one_of, option, several, text, whole
from batch2048.solvers import SOLVER_HELP, STATUSES

_UNNAMED = ("fast",)


def _job_count(given: object) -> int:
    typed = str(given).strip()
    number = whole_number(typed.removeprefix("-"))
    if not number:
        raise ValueError(f"{excerpt(typed)} is not a whole number from 1, or a negative one, such as -1 for all cores")
    return -number if typed.startswith("-") else number


def _solver_specs(given: object) -> tuple[object, ...]:
    """A dict gives its solvers names. What a spec means is checked when its solver is made."""
    return several(lambda spec: spec)(given.items() if isinstance(given, Mapping) else given)


@dataclass(frozen=True)
class Options(Declared):
    solvers: Sequence[object] = option(
        "--solver SPEC",
        SOLVER_HELP,
        _solver_specs,
        default=_UNNAMED,
        repeatable=True,
        group=Group.SOLVERS,
        saved_name="solver",
    )
    depth: float | None = option(
        "--depth K",
        "moves allowed, 0 to 1000 or inf (default: the record's, else 5)",
        options.depth,
        saved_name="depth",
        saved_value=str,
    )
    # Kept columns are copied from the input when rows are encoded, and saved work holds only outcomes.
    keep: Sequence[str] = option(
        "--keep COLUMN", "copy an input column; repeatable", several(str), repeatable=True, shapes_rows=False
    )
    keep_all: bool = option("--keep-all", "copy every input column that has no role", shapes_rows=False)
    # Each saved outcome is held against the limit of the run that takes it up.
    time_limit: float | None = option(
        "--time-limit SECONDS",
        "per board (default: none; 10 for your own solvers)",
        above_zero("seconds"),
        shapes_rows=False,
    )
    jobs: int | None = option(
        "-j --jobs N",
        "workers; -2 is all cores but one (default: all usable cores)",
        _job_count,
        shapes_rows=False,
    )
    quiet: bool = option("-q --quiet", "no progress bar and no summary", shapes_rows=False)
    target: int | None = option(
        "--target TILE|all",
        "the fewest moves to that tile, or to one single tile",
        options.target,
        group=Group.QUESTION,
        saved_value=lambda tile: "all" if tile == ALL_TILES else tile,
    )
    moves: str = option(
        "--moves shortest|any",
        "any: stop once the tile is proven",
        one_of(("shortest", "any")),
        default="shortest",
        group=Group.QUESTION,
        saved_value=lambda moves: None if moves == "shortest" else moves,
    )
    per_move: bool = option("--per-move", "add the best tile after each first move", group=Group.QUESTION)
    first_moves: bool = option("--first-moves", "add every move that starts a shortest solution", group=Group.QUESTION)
    memory_limit: float | None = option(
        "--memory-limit MB", "for your own solvers (default: none)", above_zero("MB"), group=Group.SOLVERS
    )
    repeat: int = option("--repeat N", "runs of each board", whole(1, 1000), default=1, group=Group.SOLVERS)
    retry: Sequence[str] = option(
        "--retry STATUS",
        "the input is a result file: solve its rows of that status, and copy the others; repeatable",
        several(one_of(STATUSES)),
        repeatable=True,
        group=Group.SAVING,
        saved_value=sorted,
    )
    split: str = option(
        "--split auto|always|never",
        "whether to spread one board's first moves over workers (default: slow boards only)",
        one_of(("auto", "always", "never")),
        default="auto",
        group=Group.WORKERS,
        shapes_rows=False,
    )
    backend: str | None = option(
        "--backend NAME",
        "run tasks through joblib.Parallel on that backend, such as loky or threading",
        text,
        group=Group.WORKERS,
        shapes_rows=False,
    )
    scheduler: str | None = option(
        "--scheduler ADDRESS", "run on that Dask cluster", text, group=Group.WORKERS, shapes_rows=False
    )
    comparing: bool = False

    def __post_init__(self) -> None:
        if not self.solvers:
            raise UsageError("name at least one solver")

    @property
    def names_solvers(self) -> bool:
        return self.solvers is not _UNNAMED


@dataclass(frozen=True)
class Destination(Declared):
    """Only commands write results."""

    output: str | None = option(
        "-o --output FILE|DIR/",
        "the result file: .csv, .tsv, .jsonl, .json (each perhaps .gz) or .parquet; DIR/ gets one for each input",
        text,
    )
    update: bool = option(
        "--update", "take answers from the earlier output, and solve only the boards that are new", group=Group.SAVING
    )
    resume: bool = option("--resume", "continue an interrupted run of the same command", group=Group.SAVING)
    restart: bool = option("--restart", "drop an interrupted run's work, and start over", group=Group.SAVING)
    mirror: bool = option(
        "--mirror", "with -o DIR/: each result lies below DIR as its input does in its folder", group=Group.SAVING
    )
    output_format: str | None = option(
        "--output-format FORMAT",
        "in DIR/, as in parquet or jsonl.gz (default: csv)",
        lambda given: text(given).lower(),
        group=Group.SAVING,
    )

    def __post_init__(self) -> None:
        if self.resume and self.restart:
            raise UsageError("--resume and --restart contradict each other; give one")
