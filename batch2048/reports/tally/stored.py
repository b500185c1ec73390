"""The tally of saved results, whose tables are cut anywhere and whose solvers may come from separate runs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import pandas as pd
import pyarrow as pa

from batch2048.errors import UserError, excerpt, printable
from batch2048.reports.tally import Tally
from batch2048.reports.tally.pairs import Pairs
from batch2048.reports.tally.rows import BOARD_KEY, measured, solver_keys
from batch2048.results.columns import is_result_column, result_schema, to_pandas

_GATHERED_BYTES = 2**23  # of each solver's first rows, in case they are not beside the other solvers'
_MOST_SOLVERS = 1000


def tally_of(tables: Iterable[pa.Table], by: Sequence[str] = ()) -> Tally:
    tally = Tally(pairing=True, by=by)
    columns: dict[str, None] = {}
    gathered = []
    gathered_bytes = Counter[str]()
    for table in filter(len, _whole_boards(tables)):
        tally.add(table)
        columns |= dict.fromkeys([*table.column_names, "length"])
        solvers = solver_keys(table).unique().to_pylist()
        if any(gathered_bytes[solver] < _GATHERED_BYTES for solver in solvers):
            gathered.append(table)
            gathered_bytes.update(dict.fromkeys(solvers, table.nbytes // len(solvers)))
    if columns:
        check_columns(by, columns)
    if len(tally.solvers) > 1 and not _is_one_run(tally):
        tally.pairs = _pairs_across_runs(gathered, tally)
    return tally


def names_in(by: str | Sequence[str]) -> list[str]:
    """As the Python API takes `by`."""
    return [by] if isinstance(by, str) else list(map(str, by or ()))


def check_columns(by: Sequence[str], columns: Iterable[str]) -> None:
    for name in by:
        if name not in columns:
            choices = printable(", ".join(columns))
            raise UserError(f"--by: the results have no column {excerpt(name)}; use one of {choices}")


def columns_to_keep(by: Sequence[str], per_move: bool, repeat: int, moves: str) -> list[str]:
    """For a comparison: those of `by` that are no result columns, and so are the input's."""
    extras = ["length", "shortest"] if moves == "any" else ["length"]
    kept = [name for name in by if not is_result_column(name, extras)]
    check_columns(by, [*result_schema(per_move, repeat, extras).names, *kept])
    return kept


def _whole_boards(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Holds back the rows of a table's last id, which may go on in the next."""
    held = result_schema().empty_table()
    for table in filter(len, tables):
        if held.schema == table.schema:
            table = pa.concat_tables([held, table])
        else:
            yield held
        _, last_rows = next(groupby(reversed(table["id"][-_MOST_SOLVERS:])))
        cut = len(table) - len(list(last_rows))
        held = table[cut:]
        yield table[:cut]
    yield held


def _is_one_run(tally: Tally) -> bool:
    """Whether most rows of every other solver lie beside those of the first."""
    rows = tally.totals.frame().groupby("solver")["rows"].sum()
    return all(tally.pairs.beside_first[solver] > rows[solver] / 2 for solver in list(tally.solvers)[1:])


def _pairs_across_runs(tables: list[pa.Table], tally: Tally) -> Pairs:
    """Sorting makes neighbours of a board's rows."""
    rows = pd.concat([to_pandas(measured(table, tally.by)) for table in tables], ignore_index=True)
    rows["place"] = pd.Index(tally.solvers).get_indexer(rows["solver"])
    pairs = Pairs(tally.by, one_run=False)
    pairs.add(rows.sort_values([*BOARD_KEY, "place"]), list(tally.solvers))
    return pairs
