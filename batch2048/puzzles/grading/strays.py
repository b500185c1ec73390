"""Answers that the files show to be meant for another board, or another task, than their id names."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.values.board_format import format_boards
from batch2048.board.values.board_text import parse_tiles
from batch2048.board.values.notation import ANY_SHAPE, plain_name, whole_number
from batch2048.board.values.shapes import arrange
from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.dataset import Dataset
from batch2048.puzzles.grading.answers import Answers, read_each
from batch2048.puzzles.grading.key import Columns, Key
from batch2048.reports.tally.rows import without_blanks
from batch2048.results.columns import REAL, TEXT, WHOLE


def strays(answers: Answers, boards: Columns, key: Key, dataset: Dataset) -> pa.Array:
    """For each answer, the cause of its being one, or null. `boards` are those of the answers' ids."""
    reading = dataset.reading
    causes = np.full(len(answers.ids), None)
    for name, texts in answers.others.items():
        name = plain_name(name)
        if name in ("board", plain_name(reading.board or "board")):
            # With --log2, an answer may hold exponents or tiles, and it is enough that one of the two fits.
            differs = np.fmin.reduce([_differs(texts, log2, boards) for log2 in {False, reading.log2}])
            causes[differs == 1] = "the answer holds another board than its id's"
        elif name == "target":
            causes[_is_other_target(texts, boards)] = "the answer is for another target; see --target"
        elif name == "depth" and pc.not_equal(without_blanks(texts), boards["depth"]).true_count:
            notice("some answers name another depth than their board is graded at; if theirs is meant, give --depth")
    is_unknown = boards["id"].is_null()
    unknown = answers.ids.filter(is_unknown).fill_null("").to_pylist()
    causes[is_unknown] = [f"no board has the id {excerpt(name)}" for name in unknown]

    # If one file counts from 0 and the other from 1, all answers but one meet a neighbour of their board.
    first = next(iter(key.rows))
    if {"1": 0, "0": len(key.rows)}.get(first, -1) in map(whole_number, unknown):
        if first == "1" and plain_name(reading.name_of("id")) not in map(plain_name, dataset.names):
            advice = "give the boards an `id` that counts from 0"
            raise UserError(f"these boards have no ids and count from 1, and the answers count from 0; {advice}")
        notice(f"the boards count from {first}, and the answers seem not to; then each meets a neighbour of its board")
    return pa.array(causes, TEXT)


def _differs(texts: pa.Array, log2: bool, boards: Columns) -> Array:
    """1 or 0, by the tiles alone, since a board may be written flat. NaN for what is no board, or only one number."""
    held = arrange(parse_tiles(texts, log2), ANY_SHAPE, np.zeros(len(texts), int))
    tiles = (pc.replace_substring(rows, "/", " ") for rows in (format_boards(held), boards["board"].cast(TEXT)))
    return np.where(held.sizes > 1, pc.not_equal(*tiles).cast(REAL), np.nan)


def _is_other_target(texts: pa.Array, boards: Columns) -> Array:
    """A target that the search did not get past sets the same task as none. Logs also call the right answer so."""
    stated = read_each(whole_number, texts, WHOLE).fill_null(0).to_numpy()
    asked = np.array(boards["target"])
    best = np.array(boards["best_tile"])
    is_tile = (stated > 0) & (stated & (stated - 1) == 0)
    return is_tile & (stated != asked) & ((stated < best) | (asked > 0) & (asked <= best))
