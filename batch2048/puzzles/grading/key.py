"""The answer key: every board with its solution."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.rules import DEFAULT_DEPTH
from batch2048.board.values.notation import is_no_value, parse_target, plain_name
from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.block import SAMPLE
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.result_files import boards_of
from batch2048.options import spelled
from batch2048.puzzles.grading.ids import NO_ROW, Ids
from batch2048.reports.tally.rows import BY
from batch2048.results.columns import TEXT, WHOLE
from batch2048.runner.options import Options
from batch2048.runner.run import Run
from batch2048.solvers.built_in.playing import play

Columns = dict[str, pa.Array]

OF_THE_KEY = ("length", "size", "depth")  # to group by, where neither file has a column of that name

_FROM_THE_RUN = ("id", "size", "depth", "status", "max_tile", "moves", "expected", "error", "board")
_CELLS_AT_ONCE = 2**21


class Key:
    """`columns` and `groups` have a cell for each board. The columns that a graded row copies have its names."""

    def __init__(self, dataset: Dataset, options: Options, by: Sequence[str]) -> None:
        """Solves the boards."""
        self._dataset = dataset
        self._options = options
        _refuse_unused_targets(dataset, options)
        kept = [name for name in by if self.has_column(name)]
        parts = self._solved(kept)
        self.columns = {}
        for name in list(parts):  # one by one, so that only one is held twice
            self.columns[name] = pa.concat_arrays(parts.pop(name))
        # As a dictionary, so that an answer has only the number of its board, and no copy.
        numbers = np.arange(len(self), dtype=np.int32)
        self.columns["board"] = pa.DictionaryArray.from_arrays(numbers, self.columns["board"])
        self.groups = {name: self.columns[plain_name(name)] for name in by if plain_name(name) in OF_THE_KEY}
        self.groups |= {name: self.columns.pop(BY + name) for name in dict.fromkeys(kept)}
        pa.default_memory_pool().release_unused()  # that of the chunks, which would otherwise stay for a while
        self.ids = Ids(self.columns["id"])

    def __len__(self) -> int:
        return len(self.columns["id"])

    def has_column(self, name: str) -> bool:
        return plain_name(name) in map(plain_name, self._dataset.names)

    def tiles_after(self, rows: Array, moves: pa.Array) -> Array:
        """The largest tile on each of those boards after its moves, which are letters."""
        tiles = np.zeros(len(rows), np.int64)
        letters = moves.fill_null("").to_numpy(zero_copy_only=False)
        sizes = self.columns["size"].take(as_indices(rows)).fill_null(0).to_numpy()
        # Size by size, since each board takes the room of the largest one beside it.
        for size in np.unique(sizes[sizes > 0]).tolist():
            answers = np.flatnonzero(sizes == size)
            at_once = _CELLS_AT_ONCE // size**2
            for start in range(0, len(answers), at_once):
                some = answers[start : start + at_once]
                needed, places = np.unique(rows[some], return_inverse=True)
                texts = self.columns["board"].take(needed).cast(TEXT)
                boards, _ = boards_of(pa.table({"board": texts, "size": np.full(len(needed), size)}))
                tiles[some] = play(boards[places], letters[some])
        return tiles

    def _solved(self, by: list[str]) -> dict[str, list[pa.Array]]:
        """The chunks of each column."""
        self._dataset.keep = by
        run = Run(self._dataset, self._options, quiet=self._options.quiet)
        kept = {name: column for column, name in run.plan.reader.kept.items() if name in by}
        asked = ["target"] if _has_targets(self._dataset, self._options) else []
        expectations = _Expectations()
        parts: dict[str, list[pa.Array]] = defaultdict(list)
        with closing(run.tables([*_FROM_THE_RUN, *asked, *kept.values()])) as tables:
            for results in filter(len, tables):
                expectations.add(results)
                columns = _solutions(results)
                columns["target"] = results["target"] if asked else pa.nulls(len(results), WHOLE)
                columns |= {BY + name: results[kept[name]] for name in by}
                for name, values in columns.items():
                    # A copy, so that the worker's whole reply is let go, and Arrow can use its room again later.
                    parts[name].append(pa.concat_arrays(pa.chunked_array(values).chunks))
        if not parts:
            raise UserError("there are no boards to grade against")
        expectations.check(self._options.depth is not None or self.has_column(self._dataset.reading.name_of("depth")))
        return parts


def as_indices(rows: Array) -> pa.Array:
    """For Arrow's `take`, which gives a null for a null."""
    return pa.array(rows, mask=rows == NO_ROW)


def _solutions(results: pa.Table) -> Columns:
    is_solved = pc.equal(results["status"], "ok")
    errors = pa.nulls(len(results), TEXT)
    if not pc.all(is_solved).as_py():
        causes = pc.coalesce(results["error"], results["status"])
        errors = pc.if_else(is_solved, None, pc.binary_join_element_wise("the board is not solved", causes, ": "))
    return {
        "board": results["board"].cast(pa.large_string()),
        "id": results["id"],
        "size": results["size"].cast(pa.int8()),
        "depth": results["depth"],
        "best_tile": pc.if_else(is_solved, results["max_tile"], None),
        "best_moves": pc.if_else(is_solved, results["moves"], None),
        "error": errors,
        "length": pc.binary_length(results["moves"]),
    }


def _has_targets(dataset: Dataset, options: Options) -> bool:
    return options.target is not None or "target" in dataset.reading.columns


def _refuse_unused_targets(dataset: Dataset, options: Options) -> None:
    has_another_role = "target" in map(plain_name, dataset.reading.columns.values())
    if _has_targets(dataset, options) or has_another_role or "target" not in map(plain_name, dataset.names):
        return
    cells = dataset.first_sheet.named("target").to_pylist() if dataset.first_sheet else []
    filled = [cell for cell in cells if not is_no_value(cell or "")]
    is_all_seen = len(dataset.sources) == 1 and len(cells) < SAMPLE
    if (filled or is_all_seen) and not any(map(_is_target, filled)):  # moves, words or nothing set no task
        return
    as_task = f"if it is the tile to make, use {spelled('columns', {'target': 'target'})}"
    as_none = f"if the task is the largest tile, use {spelled('target', 'all')}"
    raise UserError(f"the boards have a column `target`; {as_task}; {as_none}")


def _is_target(text: str) -> bool:
    try:
        parse_target(text)
    except ValueError:
        return False
    return True


class _Expectations:
    """Where `expected` differs from the search. It never changes a verdict, but it may show the depth to be wrong."""

    def __init__(self) -> None:
        self._count = 0
        self._example = ""
        self._are_higher: set[bool] = set()
        self._could_be_made = True

    def add(self, results: pa.Table) -> None:
        differs = pc.and_(pc.equal(results["status"], "ok"), pc.not_equal(results["max_tile"], results["expected"]))
        if not pc.any(differs).as_py():
            return
        differing = results.filter(differs)
        if not self._count:
            [first] = differing[:1].to_pylist()
            self._example = f"{excerpt(first['id'])} makes {first['max_tile']} at depth {first['depth']}"
            self._example += f", not {first['expected']}"
        self._count += len(differing)
        boards, _ = boards_of(differing)
        expected = differing["expected"].to_numpy()
        self._are_higher.update(np.unique(expected > differing["max_tile"].to_numpy()).tolist())
        is_tile = expected & (expected - 1) == 0
        self._could_be_made &= (is_tile & (boards.largest_tiles() <= expected) & (expected <= boards.tile_sums())).all()

    def check(self, is_depth_stated: bool) -> None:
        """Raises UserError if no depth is stated, and another might give all that is expected."""
        if not self._count:
            return
        cause = f"`expected` differs from the search on {self._count:,} of the boards: {self._example}"
        if not is_depth_stated and self._could_be_made and len(self._are_higher) == 1:
            advice = f"say which depth they are meant for with {spelled('depth')}, even if it is {DEFAULT_DEPTH}"
            raise UserError(f"{cause}; {advice}")
        notice(f"{cause}; the search is what counts")
