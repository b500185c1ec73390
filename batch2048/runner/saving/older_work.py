"""Whether work that a release up to 0.3.0 saved can be taken up. Pieces know their boards only by number.

Those releases passed over a line `""` in a table of one column, and grouped the lines of some grids in another way.
"""

from collections.abc import Sequence

import pyarrow.compute as pc

from batch2048.errors import UserError, each_notice_once, notice
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.delimited import EMPTY_CELL
from batch2048.inputs.sources import Source
from batch2048.solvers.interface import Solver


def takes_older_work(dataset: Dataset, solvers: Sequence[Solver]) -> bool:
    """A built-in solver's moves are replayed later. Another's answers can't be, so any doubt refuses the run."""
    can_replay = all(solver.splits for solver in solvers)
    for source, layout in dataset.layouts.items():
        has_one_column = layout.is_table and len(layout.names) == 1
        is_renumbered = has_one_column and _has_empty_cell(dataset, source)
        if not can_replay and (is_renumbered or layout.of_grids):
            raise UserError(
                "can't resume: an earlier release saved this work, and may have numbered the records of "
                f"{source.origin} in another way; finish the run with that release, or start over with --restart"
            )
        if is_renumbered:
            notice(f"an earlier release numbered the records of {source.origin} otherwise, so all are solved again")
            return False
    return True


def _has_empty_cell(dataset: Dataset, source: Source) -> bool:
    with each_notice_once(held=True):  # the run reads these records again
        lines = (pc.utf8_trim_whitespace(block.batch[0]) for block in dataset.read_ahead(source))
        return any(pc.any(pc.equal(texts, EMPTY_CELL)).as_py() for texts in lines)
