"""Answers against the key, a block at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.puzzles.grading.answers import NO_TILE, Answers
from batch2048.puzzles.grading.key import NO_BOARD, Key

VERDICTS = ("optimal", "longer", "worse", "too_long", "unreadable", "missing", "ungraded")
OPTIMAL, LONGER, WORSE, TOO_LONG, UNREADABLE, MISSING, UNGRADED, TILE_ONLY = range(len(VERDICTS) + 1)

SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "moves": pa.string(),  # as written
        "max_tile": pa.int64(),
        "verdict": pa.string(),
        "tile_correct": pa.bool_(),
        "made_tile": pa.int64(),
        "best_tile": pa.int64(),
        "best_moves": pa.string(),
        "error": pa.string(),
    }
)
_WITH_OPTIONS = SCHEMA.append(pa.field("extracted", pa.string()))


def judge(answers: Answers, rows: Array, key: Key, strays: dict[int, str]) -> pa.Table:
    """`rows` are the answers' boards in the key. The `strays` are answers to none of those boards, with the cause."""
    errors = answers.errors.copy()
    for row, cause in strays.items():
        if not answers.is_unreadable[row]:
            errors[row] = f"{answers.block.place(row)}: {cause}"
    is_stray = np.isin(np.arange(len(rows)), list(strays))
    moves = answers.moves[answers.spelling]
    lengths = np.array([-1 if letters is None else len(letters) for letters in answers.moves], np.int64)
    lengths = lengths[answers.spelling]
    best_lengths = key.lengths[rows]
    is_solved = key.is_solved[rows] & ~is_stray
    has_moves = (lengths >= 0) & ~(answers.may_be_tile_only & (best_lengths > 0))
    is_played = has_moves & ~answers.is_unreadable & is_solved & (lengths <= key.depths[rows])
    made = np.zeros(len(rows), np.int64)
    made[is_played] = key.tiles_after(rows[is_played], moves[is_played])

    first_that_holds = {
        UNREADABLE: answers.is_unreadable | is_stray,
        UNGRADED: ~is_solved,
        TILE_ONLY: ~has_moves,
        TOO_LONG: ~is_played,
        WORSE: made < key.tiles[rows],  # with a target, they may make more
        LONGER: lengths > best_lengths,
    }
    verdicts = np.select(list(first_that_holds.values()), list(first_that_holds), OPTIMAL)

    given = {
        "id": answers.ids,
        "moves": answers.written,
        "max_tile": pa.array(answers.tiles, mask=answers.tiles < 0),
        "tile_correct": pa.array(answers.tiles == key.tiles[rows], mask=(answers.tiles == NO_TILE) | ~is_solved),
        "made_tile": pa.array(made, mask=~is_played),
        "error": pa.array(errors, pa.string()),
        "extracted": answers.extracted.take(answers.spelling),
    }
    return _table(given, verdicts, rows, key)


def missing(rows: Array, key: Key) -> pa.Table:
    return _table({"id": key.cells_of("id", rows)}, np.full(len(rows), MISSING), rows, key)


def _table(given: dict[str, pa.Array], verdicts: Array, rows: Array, key: Key) -> pa.Table:
    columns = {field.name: pa.nulls(len(rows), field.type) for field in _WITH_OPTIONS} | given
    solved_rows = np.where(key.is_solved[rows], rows, NO_BOARD)
    unsolved_rows = np.where(key.is_solved[rows], NO_BOARD, rows)
    why_unsolved = pc.coalesce(key.cells_of("error", unsolved_rows), key.cells_of("status", unsolved_rows))
    columns |= {
        "verdict": pa.array([*VERDICTS, None], pa.string()).take(verdicts),
        "best_tile": key.cells_of("max_tile", solved_rows),
        "best_moves": key.cells_of("moves", solved_rows),
        "error": pc.coalesce(
            columns["error"], pc.binary_join_element_wise("the board is not solved", why_unsolved, ": ")
        ),
    }
    table = pa.table(columns, schema=_WITH_OPTIONS)
    return table.append_column("right", are_right(table))


def are_right(table: pa.Table) -> pa.ChunkedArray:
    """An answer is right if all that it says is: its moves, its tile, or both."""
    return pc.and_kleene(pc.equal(table["verdict"], "optimal"), table["tile_correct"]).fill_null(True)
