"""The tally of saved results, whose tables are cut anywhere and whose solvers may come from separate runs."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from batch2048.errors import UserError, excerpt, printable
from batch2048.inputs.result_files import ResultBlock
from batch2048.options import spelled
from batch2048.pool.in_order import in_order
from batch2048.reports.tally import Tally
from batch2048.reports.tally.pairs import Pairs
from batch2048.reports.tally.rows import BOARD_KEY, measured, solver_keys
from batch2048.results.columns import is_result_column, result_schema, to_pandas

Rows: TypeAlias = pa.Table | ResultBlock

_GATHERED_BYTES = 2**23  # of each solver's first rows, in case they are not beside the other solvers'
_MOST_SOLVERS = 1000


@dataclass
class _Tallied:
    """What a worker made of some rows. The boards at their two ends may go on in the rows before and after."""

    start: pa.Table
    whole_boards: Tally
    end: pa.Table
    solvers: list[str]
    size: int  # in bytes


def tally_of(stored: Iterable[Rows], by: Sequence[str] = (), jobs: int | None = 1) -> Tally:
    under_way: deque[Rows] = deque()

    def handed_out() -> Iterator[Rows]:
        for rows in filter(len, stored):
            under_way.append(rows)
            yield rows

    tally = Tally(pairing=True, by=by)
    columns: dict[str, None] = {}
    gathered = []
    gathered_bytes = Counter[str]()
    held = result_schema().empty_table()
    has_one_first = True  # whether the same solver comes first wherever several stand side by side
    with closing(in_order(partial(_tallied, by), handed_out(), jobs)) as parts:
        for part in parts:
            held = _add_in_order(tally, held, part)
            columns |= dict.fromkeys([*part.start.column_names, "length"])
            if len(part.whole_boards.solvers) > 1:
                has_one_first &= next(iter(part.whole_boards.solvers)) == next(iter(tally.solvers))
            rows = under_way.popleft()
            if any(gathered_bytes[solver] < _GATHERED_BYTES for solver in part.solvers):
                gathered.append(rows)
                gathered_bytes.update(dict.fromkeys(part.solvers, part.size // len(part.solvers)))
    _add(tally, held)
    if columns:
        check_columns(by, columns)
    if len(tally.solvers) > 1 and not (has_one_first and _is_one_run(tally)):
        tally.pairs = _pairs_across_runs(list(map(_table_of, gathered)), tally)
    return tally


def names_in(by: str | Sequence[str]) -> list[str]:
    """As the Python API takes `by`."""
    return [by] if isinstance(by, str) else list(map(str, by or ()))


def check_columns(by: Sequence[str], columns: Iterable[str]) -> None:
    for name in by:
        if name not in columns:
            choices = printable(", ".join(columns))
            raise UserError(f"{spelled('by')}: the results have no column {excerpt(name)}; use one of {choices}")


def columns_to_keep(by: Sequence[str], per_move: bool, repeat: int, moves: str) -> list[str]:
    """For a comparison: those of `by` that are no result columns, and so are the input's."""
    extras = ["length", "shortest"] if moves == "any" else ["length"]
    kept = [name for name in by if not is_result_column(name, extras)]
    check_columns(by, [*result_schema(per_move, repeat, extras).names, *kept])
    return kept


def _table_of(rows: Rows) -> pa.Table:
    return rows.table() if isinstance(rows, ResultBlock) else rows


def _tallied(by: Sequence[str], rows: Rows) -> _Tallied:
    """In a worker."""
    table = _table_of(rows)
    solvers = solver_keys(table).unique().to_pylist()
    ids = table["id"]
    if len(solvers) == 1 and ids[0] != ids[-1]:  # no comparison, so each row is a whole board
        first, last = 0, len(table)
    else:
        first = _leading(ids[:_MOST_SOLVERS])
        last = max(len(table) - _leading(reversed(ids[-_MOST_SOLVERS:])), first)
    whole_boards = Tally(pairing=True, by=by)
    _add(whole_boards, table[first:last])
    # A slice would be sent with all of its table's memory.
    start, end = (table.take(pa.array(numbers, pa.int64())) for numbers in (range(first), range(last, len(table))))
    return _Tallied(start, whole_boards, end, solvers, table.nbytes)


def _leading(ids: Iterable[object]) -> int:
    """How many rows have the first one's id."""
    _, same = next(groupby(ids))
    return len(list(same))


def _add_in_order(tally: Tally, held: pa.Table, part: _Tallied) -> pa.Table:
    """`held` are the rows before the part that are not yet added. Returns those that must wait for the next."""
    if held.schema == part.start.schema:
        held = pa.concat_tables([held, part.start])
    else:
        _add(tally, held)
        held = part.start
    if not part.whole_boards.solvers and not len(part.end) and len(held) < _MOST_SOLVERS:
        return held
    _add(tally, held)
    tally.merge(part.whole_boards)
    return part.end


def _add(tally: Tally, table: pa.Table) -> None:
    if len(table):
        tally.add(table)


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
