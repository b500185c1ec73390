"""Telling boards apart up to rotations and mirror images."""

import numpy as np

from batch2048.board.boards import Array, Boards

_END_OF_ROW = 255


def symmetry_keys(boards: Boards) -> Array:
    """Equal just when boards are images of each other: the least image, as bytes."""
    keys = np.empty(len(boards), object)
    shapes = boards.rows_and_columns()
    for height, width in np.unique(shapes, axis=0):
        rows = (shapes == (height, width)).all(axis=1)
        cells = boards.cells[rows, :height, :width]
        images = [np.rot90(side, turns, (1, 2)) for side in (cells, cells.swapaxes(1, 2)) for turns in range(4)]
        keys[rows] = np.sort(list(map(_spelled, images)), axis=0)[0]
    return keys


def _spelled(cells: Array) -> Array:
    """Each row has an end, so the bytes tell the shape too."""
    ended = np.insert(cells, cells.shape[2], _END_OF_ROW, axis=2)
    return np.frombuffer(ended.tobytes(), f"S{ended[0].size}")
