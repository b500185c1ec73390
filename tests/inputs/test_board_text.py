import json
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batch2048.board.values.board_format import format_boards
from batch2048.board.values.board_text import one_board, parse_tiles
from batch2048.board.values.shapes import arrange
from tests.support import as_text, boards


def parse_boards(texts, log2=False):
    """Each as it is written in results, and the faults."""
    tiles = parse_tiles(texts, log2)
    found = arrange(tiles, None, np.zeros(len(texts), int))
    return format_boards(found).to_pylist(), tiles.faults


def numpy_print(array, show=str):
    with np.printoptions(threshold=sys.maxsize, precision=12):
        return show(array)


SPELLINGS = [
    as_text,
    str,
    lambda board: json.dumps(board, indent=1),
    lambda board: json.dumps([[tile or None for tile in row] for row in board]),
    lambda board: json.dumps([[str(tile) for tile in row] for row in board]),
    lambda board: str(tuple(map(tuple, board))),
    lambda board: str([list(row) for row in np.array(board)]),
    lambda board: str(list(np.array(board))),
    lambda board: str(np.ravel(board).tolist()),
    lambda board: str(np.array(board, float).tolist()),
    lambda board: numpy_print(np.array(board)),
    lambda board: numpy_print(np.array(board, float)),
    lambda board: numpy_print(np.array(board, np.uint64), repr),
    lambda board: numpy_print(np.ravel(board)),
    lambda board: as_text(board).replace("/", " "),
    lambda board: as_text(board).replace("/", "\r\n").replace(" ", "\u00a0"),
    lambda board: as_text(board).replace(" ", ",").replace("/", ";"),
]


@given(boards(max_size=32))
@settings(max_examples=60)
def test_every_spelling_reads_back(board):
    assert parse_boards([spell(board) for spell in SPELLINGS]) == ([as_text(board)] * len(SPELLINGS), {})


@given(st.lists(st.text() | st.text("0124689 ,./[]\n-e"), min_size=1), st.booleans())
@settings(max_examples=400)
def test_any_text_is_a_board_or_a_clear_error(texts, log2):
    written, faults = parse_boards(texts, log2)
    for row, text in enumerate(written):
        assert bool(faults.get(row)) == (text is None)
        assert text is None or as_text(one_board(text, 0).as_list(0)) == text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "missing"),
        ("2 2/4", "row 2"),
        ("2 2 2/4 4 4", "2 × 3"),
        ("2 2 2", "3 tiles"),
        ("2 6/0 0", "not a power of two"),
        ("2 -2/0 0", "'-2'"),
        ("2 2.5/0 0", "'2.5'"),
        ("[[true]]", "'true'"),
        ("[[NaN]]", "'NaN'"),
        ("2,,2,2,2", "tile 2 is missing"),
        ("[[2, 2], [4, 4]", "brackets"),
        ("[[2, 2, 4, 4]]", "1 × 4"),
        ("[[2, 2], [], [4, 4]]", "row 2"),
        ("[[[2, 2]], [[4, 4]]]", "brackets"),
        ("2 2//4 4", "row 2"),
        (str(2**33), "2^32"),
        ("1" * 5000, "2^32"),
        ("0" * 5000 + "3", "not a power"),
        ("2 " * 33 * 33, "32 × 32"),
        ("[" * 100_000, "brackets"),
    ],
    ids=lambda value: value[:20],
)
def test_the_cause_is_named(text, said):
    assert said in parse_boards([text])[1][0]


def test_exponents():
    assert parse_boards(["0 1/3 32"], log2=True)[0] == [f"0 2/8 {2**32}"]
    assert "exponent '33'" in parse_boards(["33"], log2=True)[1][0]
