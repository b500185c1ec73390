"""Answers against the key, a block at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.puzzles.grading.answers import Answers
from batch2048.puzzles.grading.key import Columns
from batch2048.puzzles.verdicts import shortcomings
from batch2048.results.columns import REAL, TEXT, TRUTH, WHOLE

VERDICTS = ("optimal", "longer", "worse", "too_long", "unreadable", "missing", "ungraded")
COLUMNS = {
    "id": TEXT,
    "moves": TEXT,  # as written
    "max_tile": WHOLE,
    "verdict": TEXT,
    "tile_correct": TRUTH,
    "made_tile": WHOLE,
    "best_tile": WHOLE,
    "best_moves": TEXT,
    "error": TEXT,
}

_ONLY_A_TILE = pa.scalar(None, TEXT)  # has no verdict
_WITHIN_THE_DEPTH = pa.array(VERDICTS[:3])


def judge(answers: Answers, boards: Columns, made: Array, strays: pa.Array) -> Columns:
    """`boards` are those of the answers' ids, and `made` is the largest tile on each after the moves.

    `strays` has the cause where an answer is meant for another board.
    """
    causes = pc.coalesce(answers.causes, strays)
    lengths = pc.binary_length(answers.moves)
    gives_only_a_tile = pc.and_(answers.may_be_tile_only, pc.greater(boards["length"], 0))
    first_that_holds = {
        "unreadable": causes.is_valid(),
        "ungraded": boards["best_tile"].is_null(),
        _ONLY_A_TILE: pc.or_kleene(lengths.is_null(), gives_only_a_tile),
        **shortcomings(
            length=_numbers(lengths),
            made_tile=made,
            depth=_numbers(boards["depth"].cast(REAL)),
            best_tile=_numbers(boards["best_tile"]),
            best_length=_numbers(boards["length"]),
        ),
    }
    verdicts = pc.case_when(pc.make_struct(*first_that_holds.values()), *first_that_holds, "optimal")
    errors = _with_places(pc.coalesce(causes, answers.tile_causes), answers)
    return {
        "id": answers.ids,
        "moves": answers.written,
        "max_tile": pc.if_else(answers.tile_causes.is_null(), answers.tiles, None),
        "verdict": verdicts,
        "tile_correct": pc.if_else(strays.is_null(), pc.equal(answers.tiles, boards["best_tile"]), None),
        "made_tile": pc.if_else(pc.is_in(verdicts, _WITHIN_THE_DEPTH), made, None),
        "error": pc.coalesce(errors, boards["error"]),
        "extracted": answers.extracted,
    }


def are_right(rows: pa.Table | Columns) -> pa.Array:
    """An answer is right if all that it says is: its moves, its tile, or both."""
    return pc.and_kleene(pc.equal(rows["verdict"], "optimal"), rows["tile_correct"]).fill_null(True)


def _numbers(values: pa.Array) -> Array:
    """Where one is null, an earlier verdict holds."""
    return values.fill_null(0).to_numpy()


def _with_places(causes: pa.Array, answers: Answers) -> pa.Array:
    has_cause = causes.is_valid()
    rows = np.flatnonzero(has_cause).tolist()
    errors = [f"{answers.block.place(row)}: {cause}" for row, cause in zip(rows, causes.drop_null().to_pylist())]
    return pc.replace_with_mask(causes, has_cause, pa.array(errors, TEXT))
