"""Telling boards apart up to rotations and mirror images."""

import numpy as np

from batch2048.boards import Array, Boards


def symmetry_keys(boards: Boards) -> Array:
    """Equal just when boards are images of each other: the least image, as bytes, after the shorter side."""
    keys = np.empty(len(boards), object)
    shapes = boards.rows_and_columns()
    for height, width in np.unique(shapes, axis=0):
        rows = np.flatnonzero((shapes == (height, width)).all(axis=1))
        cells = boards.cells[rows, :height, :width] + 1  # numpy would drop zero bytes from the end
        if height > width:
            cells = cells.transpose(0, 2, 1)
        images = [cells, cells[:, ::-1], cells[:, :, ::-1], cells[:, ::-1, ::-1]]
        if height == width:
            images += [image.transpose(0, 2, 1) for image in images]
        spelled = np.ascontiguousarray(np.stack(images, axis=1)).reshape(len(rows), -1).view(f"S{height * width}")
        keys[rows] = np.char.add(bytes([min(height, width)]), np.sort(spelled, axis=1)[:, 0])
    return keys
