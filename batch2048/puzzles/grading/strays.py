"""Answers that the files show to be meant for another board, or another task, than their id names."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.values.board_format import format_boards
from batch2048.board.values.board_text import parse_tiles
from batch2048.board.values.notation import ANY_SHAPE, parse_depth, plain_name, whole_number
from batch2048.board.values.shapes import arrange
from batch2048.errors import excerpt
from batch2048.inputs.layout.reading import Reading
from batch2048.options import spelled
from batch2048.puzzles.grading.answers import Answers, read_each
from batch2048.puzzles.grading.key import Columns
from batch2048.results.columns import REAL, TEXT, WHOLE


def telling_columns(reading: Reading) -> dict[str, str]:
    """The plain names of the answers' columns that may show it, each with its role. `reading` is the boards'."""
    roles = {"board": "board", "depth": "depth", "target": "target"}
    roles[plain_name(reading.board or "board")] = "board"
    roles[plain_name(reading.name_of("depth"))] = "depth"
    roles[plain_name(reading.name_of("target"))] = "target"
    return roles


def strays(answers: Answers, boards: Columns, reading: Reading) -> pa.Array:
    """For each answer, the cause of its being one, or null. `boards` are those of the answers' ids."""
    causes = np.full(len(answers.ids), None)
    roles = telling_columns(reading)
    for name, texts in answers.others.items():
        match roles.get(plain_name(name)):
            case "board":
                causes[_is_other_board(texts, reading.log2, boards)] = "the answer holds another board than its id's"
            case "target":
                causes[_is_other_target(texts, boards)] = f"the answer is for another target; see {spelled('target')}"
            case "depth":
                advice = f"if its own is meant, give {spelled('depth')}"
                causes[_is_other_depth(texts, boards)] = f"the answer is for another depth than its board; {advice}"
    is_unknown = boards["id"].is_null()
    unknown = answers.ids.filter(is_unknown).fill_null("").to_pylist()
    causes[is_unknown] = [f"no board has the id {excerpt(name)}" for name in unknown]
    return pa.array(causes, TEXT)


def _is_other_board(texts: pa.Array, log2: bool, boards: Columns) -> Array:
    """With `log2`, an answer may hold exponents or tiles, and it is enough that one of the two fits."""
    own = boards["board"].cast(TEXT)
    rows = np.flatnonzero(pc.not_equal(texts, own).fill_null(False))
    is_other = np.zeros(len(texts), bool)
    if len(rows):
        differs = [_differs(texts.take(rows), as_log2, own.take(rows)) for as_log2 in {False, log2}]
        is_other[rows] = np.fmin.reduce(differs) == 1
    return is_other


def _differs(texts: pa.Array, log2: bool, own: pa.Array) -> Array:
    """1 or 0, by the tiles alone, since a board may be written flat. NaN for what is no board, or only one number."""
    held = arrange(parse_tiles(texts, log2), ANY_SHAPE, np.zeros(len(texts), int))
    held_tiles = pc.replace_substring(format_boards(held), "/", " ")
    own_tiles = pc.replace_substring(own, "/", " ")
    return np.where(held.sizes > 1, pc.not_equal(held_tiles, own_tiles).cast(REAL), np.nan)


def _is_other_depth(texts: pa.Array, boards: Columns) -> Array:
    differs = pc.not_equal(read_each(_depth, texts, REAL), boards["depth"].cast(REAL))
    return np.asarray(differs.fill_null(False))


def _depth(text: str) -> float | None:
    try:
        return parse_depth(text)
    except ValueError:
        return None


def _is_other_target(texts: pa.Array, boards: Columns) -> Array:
    """A target that the search did not get past sets the same task as none. Logs also call the right answer so."""
    stated = read_each(whole_number, texts, WHOLE).fill_null(0).to_numpy()
    asked = np.array(boards["target"])
    best = np.array(boards["best_tile"])
    is_tile = (stated > 0) & (stated & (stated - 1) == 0)
    is_easier = stated < best
    was_cut_off = (asked > 0) & (asked <= best)
    return is_tile & (stated != asked) & (is_easier | was_cut_off)
