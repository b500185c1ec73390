"""The tally of result files, whose tables are cut anywhere and whose solvers may come from separate runs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.errors import UserError, excerpt, printable
from batch2048.tally import Tally
from batch2048.tally.pairs import BOARD_KEY, Pairs
from batch2048.tally.rows import Rows, SolverKey, solvers_of

GATHERED_BYTES = 2**23  # of each solver's first rows
_MOST_SOLVERS = 1000


def tally_of(tables: Iterable[pa.Table], by: Sequence[str] = ()) -> Tally:
    tally, gathered = Tally(pairing=True, by=by), []
    rows, sizes = Counter[SolverKey](), Counter[SolverKey]()
    columns: dict[str, None] = {}
    for table in _whole_boards(tables):
        tally.add(table)
        columns |= dict.fromkeys([*table.column_names, "length"])
        solver, solvers = solvers_of(table)
        if any(sizes[key] < GATHERED_BYTES for key in solvers):
            gathered.append(table)
        for key, own in zip(solvers, np.bincount(solver).tolist()):
            rows[key] += own
            sizes[key] += table.nbytes * own // len(table)
    if columns and (unknown := [name for name in by if name not in columns]):
        choices = printable(", ".join(columns))
        raise UserError(f"--by: the results have no column {excerpt(unknown[0])}; use one of {choices}")
    assert tally.pairs
    if any(tally.pairs.rows_beside_first[key] <= rows[key] / 2 for key in list(rows)[1:]):
        tally.pairs = _pairs_across_runs(gathered)
    return tally


def _whole_boards(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Holds back the rows of a table's last id, which may go on in the next."""
    held = None
    for table in filter(len, tables):
        if held is not None and held.schema == table.schema and held["id"][0] == table["id"][0]:
            table = pa.concat_tables([held, table])
        elif held is not None:
            yield held
        ids = table["id"][-_MOST_SOLVERS:].to_pylist()
        trailing = next((count for count, name in enumerate(reversed(ids)) if name != ids[-1]), len(ids))
        held = table.slice(len(table) - trailing)
        if trailing < len(table):
            yield table.slice(0, len(table) - trailing)
    if held is not None:
        yield held


def _pairs_across_runs(tables: list[pa.Table]) -> Pairs:
    """Sorting makes neighbours of a board's rows."""
    shared = [name for name in tables[0].column_names if all(_same_column(tables[0], table, name) for table in tables)]
    table = pa.concat_tables([table.select(shared) for table in tables]).combine_chunks()
    solver, solvers = solvers_of(table)
    keys = table.select(BOARD_KEY).append_column("solver", pa.array(solver.astype(np.int64)))
    order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names])
    pairs = Pairs(one_run=False)
    pairs.first = solvers[0]
    pairs.add(Rows(table.take(order)))
    return pairs


def _same_column(first: pa.Table, other: pa.Table, name: str) -> bool:
    return name in other.column_names and other.schema.field(name).type == first.schema.field(name).type
