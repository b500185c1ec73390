"""The boards of `generate --exclude`. One that is not read might be any board, so none is passed over."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from batch2048.board.boards import Boards
from batch2048.board.values.notation import ANY_SHAPE
from batch2048.errors import UserError, each_notice_once
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.layout.reading import BoardsLike, Reading
from batch2048.inputs.sources import Source, sources_of
from batch2048.options import spelled
from batch2048.puzzles.symmetry import symmetry_keys


class Excluded:
    def __init__(self, datasets: Iterable[BoardsLike]) -> None:
        """Only finds their files."""
        with each_notice_once():
            self._datasets = [sources_of(dataset) for dataset in datasets]

    def files(self) -> list[Path | None]:
        return [file for sources in self._datasets for source in sources for file in source.files()]

    def keys(self, shape: tuple[int, int] | None) -> set[bytes]:
        """Their symmetry keys. `shape` is that of the boards to be made."""
        keys: set[bytes] = set()
        try:
            with each_notice_once(held=True):  # they are about depths and answers, which don't matter here
                for boards in chain.from_iterable(map(_boards_in, self._datasets)):
                    keys.update(symmetry_keys(boards))
                    if shape:
                        keys.update(symmetry_keys(_folded(boards, shape)))
        except UserError as error:
            advice = "if it needs reading options, `solve` it with them, and exclude the results"
            option = spelled("exclude").removesuffix("=")
            raise UserError(f"{option}: {error} ({advice})") from None
        return keys


def _boards_in(sources: Sequence[Source]) -> Iterable[Boards]:
    dataset = Dataset(sources, Reading(shape=ANY_SHAPE), keep=())
    for records in map(dataset.reader(0).read, dataset.blocks()):
        unread = [row for row in records.faults if not records.boards.sizes[row]]
        if unread:
            raise UserError(records.faults[min(unread)])
        yield records.boards


def _folded(boards: Boards, shape: tuple[int, int]) -> Boards:
    """The square boards with as many cells, in that shape: written flat, a 2 × 8 board is read as a 4 × 4 one."""
    height, width = shape
    has_as_many = (boards.rows_and_columns() ** 2 == height * width).all(axis=1)
    squares = boards[has_as_many]
    cells = squares.cells.reshape(len(squares), height, width)
    return replace(squares, cells=cells, shapes=np.tile(shape, (len(squares), 1)))
