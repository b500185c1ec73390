"""The answer key: every board with its solution, found by id."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.values.notation import plain_name
from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.result_files import boards_of
from batch2048.puzzles.playing import play
from batch2048.reports.tally.rows import BY, optional
from batch2048.results.columns import TEXT, WHOLE
from batch2048.runner.options import Options
from batch2048.runner.run import Run

Columns = dict[str, pa.Array]

OF_THE_KEY = ("length", "size", "depth")  # to group by, where neither file has a column of that name


class Key:
    """`columns` have a cell for each board. Those that a graded row copies have its names."""

    def __init__(self, dataset: Dataset, options: Options, by: Sequence[str], quiet: bool) -> None:
        """Solves the boards."""
        dataset.keep = [name for name in by if plain_name(name) in map(plain_name, dataset.names)]
        run = Run(dataset, options, quiet=quiet)
        results = pa.concat_tables([run.schema.empty_table(), *run.tables()])
        if not results:
            raise UserError("there are no boards to grade against")
        is_solved = pc.equal(results["status"], "ok")
        cause = pc.coalesce(results["error"], results["status"])
        columns = {
            **{name: results[name] for name in ("id", "size", "depth")},
            "best_tile": pc.if_else(is_solved, results["max_tile"], None),
            "best_moves": pc.if_else(is_solved, results["moves"], None),
            "error": pc.if_else(is_solved, None, pc.binary_join_element_wise("the board is not solved", cause, ": ")),
            "length": pc.binary_length(results["moves"]),
            "target": optional(results, "target", WHOLE),
            "board": results["board"].cast(pa.large_string()).dictionary_encode(),  # so that no answer copies it
        }
        columns |= {BY + name: columns[plain_name(name)] for name in by if plain_name(name) in OF_THE_KEY}
        columns |= {BY + name: results[kept] for kept, name in run.plan.reader.kept.items() if name in dataset.keep}
        self.columns = {name: values.combine_chunks() for name, values in zip(columns, pa.table(columns))}

        self.rows: dict[str, int] = {}  # by id
        for row, name in enumerate(results["id"].to_pylist()):
            if self.rows.setdefault(name, row) != row:
                advice = "give each its own, or name another column with --column id=NAME"
                raise UserError(f"several boards have the id {excerpt(name)}; {advice}")
        differing = results.filter(pc.invert(results["correct"]))
        for first in differing[:1].to_pylist():
            example = excerpt(first["id"]) + " makes {max_tile} at depth {depth}, not {expected}".format_map(first)
            advice = "the search is what counts; if the boards are meant for another depth, give --depth"
            notice(f"`expected` differs from the search on {len(differing):,} of the boards: {example}; {advice}")

    def row_of(self, name: str) -> int | None:
        return self.rows.get(name if name in self.rows else tidy_id(name))

    def boards(self, rows: pa.Array | Array) -> Columns:
        """A row that is null has only nulls."""
        return {name: values.take(rows) for name, values in self.columns.items()}

    def tiles_after(self, rows: pa.Array, moves: pa.Array) -> Array:
        """The largest tile on each of those boards after its moves, which are letters. Each is parsed once."""
        needed, places = np.unique(rows.fill_null(0), return_inverse=True)
        known = self.boards(needed)
        boards, _ = boards_of(pa.table({"board": known["board"].cast(TEXT), "size": known["size"]}))
        return play(boards[places], np.array(moves.fill_null("")))


def tidy_id(name: str) -> str:
    """An id may have gained spaces, or become a float in a column with a gap."""
    return re.sub(r"^(\d+)\.0$", r"\1", name.strip())
