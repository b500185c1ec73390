"""Saved results, read by the workers that solve."""

from collections.abc import Callable, Collection, Generator
from functools import partial

import pyarrow as pa

from batch2048.inputs.result_files import ResultBlock, result_blocks
from batch2048.pool.in_order import in_order
from batch2048.pool.tasks import Result


def of_each_table(
    function: Callable[[pa.Table], Result], name: str, columns: Collection[str], encoding: str | None, jobs: int | None
) -> Generator[Result, None, None]:
    """What the function makes of those columns of a result file or folder, some rows at a time and in order."""
    return in_order(partial(_of_block, function, columns), result_blocks(name, encoding), jobs)


def _of_block(function: Callable[[pa.Table], Result], columns: Collection[str], block: ResultBlock) -> Result:
    return function(block.table(columns))
