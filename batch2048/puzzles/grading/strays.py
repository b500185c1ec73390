"""Answers that the files show to be meant for another board, or another task, than their id names."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.sheet import per_value
from batch2048.puzzles.grading.answers import Answers
from batch2048.puzzles.grading.key import NO_BOARD, Key
from batch2048.tally.rows import without_blanks
from batch2048.values.board_format import format_boards
from batch2048.values.board_text import parse_tiles
from batch2048.values.notation import plain_name, whole_number
from batch2048.values.reading import ANY_SHAPE
from batch2048.values.shapes import arrange


def strays(answers: Answers, rows: Array, key: Key, boards: Dataset) -> dict[int, str]:
    """Their causes. `rows` are the answers' boards in the key."""
    reading = boards.reading
    causes: dict[int, str] = {}
    for name, texts in answers.others.items():
        name = plain_name(name)
        if name in ("board", plain_name(reading.board or "board")):
            # With --log2, an answer may hold exponents or tiles, and it is enough that one of the two fits.
            differs = np.fmin.reduce([_differs(texts, log2, rows, key) for log2 in {False, reading.log2}])
            others = np.flatnonzero(differs == 1).tolist()
            causes |= dict.fromkeys(others, "the answer holds another board than its id's")
        elif name == "target":
            causes |= dict.fromkeys(_other_targets(texts, rows, key), "the answer is for another target; see --target")
        elif name == "depth" and pc.not_equal(without_blanks(texts), key.cells_of("depth", rows)).true_count:
            notice("some answers name another depth than their board is graded at; if theirs is meant, give --depth")
    unknown = np.flatnonzero(rows == NO_BOARD)
    ids = answers.ids.take(unknown).fill_null("").to_pylist()
    boards_have_ids = plain_name(reading.name_of("id")) in map(plain_name, boards.names)
    _doubt_the_counting(set(map(whole_number, ids)), key, boards_have_ids)
    return causes | {row: f"no board has the id {excerpt(name)}" for row, name in zip(unknown.tolist(), ids)}


def _differs(texts: pa.Array, log2: bool, rows: Array, key: Key) -> Array:
    """1 or 0, by the tiles alone, since a board may be written flat. NaN for what is no board, or only one number."""
    held = arrange(parse_tiles(texts, log2), ANY_SHAPE, np.zeros_like(rows))
    tiles = (pc.replace_substring(boards, "/", " ") for boards in (format_boards(held), key.cells_of("board", rows)))
    return np.where(held.sizes > 1, pc.not_equal(*tiles).cast(pa.float64()), np.nan)


def _other_targets(texts: pa.Array, rows: Array, key: Key) -> list[int]:
    """A target that the search did not get past sets the same task as none. Logs also call the right answer so."""
    different, text_of_row = per_value(texts)
    stated = np.array([whole_number(text) or 0 for text in different], np.int64)[text_of_row]
    asked = key.targets[rows]
    best = key.tiles[rows]
    is_tile = (stated > 0) & (stated & (stated - 1) == 0)
    return np.flatnonzero(is_tile & (stated != asked) & ((stated < best) | (asked > 0) & (asked <= best))).tolist()


def _doubt_the_counting(unknown: set[int | None], key: Key, boards_have_ids: bool) -> None:
    """If one file counts from 0 and the other from 1, all answers but one meet a neighbour of their board."""
    first = key.table["id"][0].as_py()
    if first == "1" and 0 in unknown and not boards_have_ids:
        advice = "give the boards an `id` that counts from 0"
        raise UserError(f"these boards have no ids and count from 1, and the answers count from 0; {advice}")
    if {"1": 0, "0": len(key.table)}.get(first, -1) in unknown:
        notice(f"the boards count from {first}, and the answers seem not to; then each meets a neighbour of its board")
