"""Telling boards apart up to rotations and mirror images."""

import numpy as np

from batch2048.board.boards import Array, Boards
from batch2048.board.rules import MAX_SIZE


def symmetry_keys(boards: Boards) -> Array:
    """Equal just when boards are images of each other: the least image, as bytes."""
    keys = np.empty(len(boards), object)
    shapes = boards.rows_and_columns()
    numbers = shapes[:, 0] * (MAX_SIZE + 1) + shapes[:, 1]
    for number in np.unique(numbers).tolist():
        height, width = divmod(number, MAX_SIZE + 1)
        rows = numbers == number
        keys[rows] = _least_images(boards.cells[rows, :height, :width])
    return keys


def _least_images(cells: Array) -> Array:
    """Of boards of one shape."""
    sides = cells, cells.swapaxes(1, 2)
    least, *others = (_as_bytes(np.rot90(side, turns, (1, 2))) for side in sides for turns in range(4))
    for image in others:
        least = np.where(image < least, image, least)
    return least


def _as_bytes(cells: Array) -> Array:
    """The cells, and then the width. That tells the shape, and keeps NumPy from dropping empty cells at the end."""
    count, height, width = cells.shape
    spelled = np.full((count, height * width + 1), width, np.uint8)
    spelled[:, :-1] = cells.reshape(count, -1)
    return spelled.view(f"S{height * width + 1}").ravel()
