import json

import pytest

from batch2048.puzzles.written_moves import read_moves


@pytest.mark.parametrize(
    "written",
    [
        "LURD", "lurd", "l u r d", " L,U,R,D\n", "L-U-R-D", "LU RD", "ＬＵＲＤ", "**LURD**", "`LURD`.",  # noqa: RUF001
        "left, up, right, down", "Left; Up; Right; Down.", "LeftUpRightDown", "left, then up, right and down",
        "1. left\n2. up\n3. right\n4. down", "- left\n- up\n- right\n- down", "1) L 2) U, 3) R  4)  D",
        "←↑→↓", "← ↑ → ↓", "⬅️⬆️➡️⬇️", "L U → ↓", "L -> U -> R -> D", "left → up → right → down.", "L>U>R>D",
        '["left", "up", "right", "down"]', "['L' 'U' 'R' 'D']", json.dumps(list("←↑→↓")),
        "Left (L), Up (U), Right (R), Down (D)", "L [left] U [up] R [right] D [down]", "LURD (left, up, right, down)",
        "← left, ↑ up, → right, ↓ down", "(L) left, U: up, right - R, down ↓",
        "Left (L) → Up (U) → Right (R) → Down (D)",
        "**L** → **U** → **R** → **D**", "L ➡️ U ➡️ R ➡️ D", '[["L"], ["U"], ["R"], ["D"]]', "L, U, →, D",
        ["left", "U", "→", "d"], ("LU", "RD"),
    ],
)  # fmt: skip
def test_spellings(written):
    assert read_moves(written) == "LURD"


@pytest.mark.parametrize("written", ["", " ", "[]", "[ ]", '""', []])
def test_no_move(written):
    assert read_moves(written) == ""


@pytest.mark.parametrize(
    "written",
    ["left 2. up", "1. left 2.", "X", "LUX",
     "wasd", "0 1 2 3", "L2", "left x2", "left 2", "<^>v", ">", "-> U", "L, ->, U", "<- U", "...", "and",
     "I would go left", "not left", "upward", "left?", "nan", '["L", null]', "\\ud800", None, 3, [0, 1], [None]],
)  # fmt: skip
def test_what_could_be_misread_is_refused(written):
    with pytest.raises(ValueError, match="is not a move"):
        read_moves(written)


@pytest.mark.parametrize("written", ["L (U)", "L [U]", "LU (RD)", "L → U, D", "→ LU"])
def test_a_gloss_that_differs_and_an_arrow_that_may_be_no_move(written):
    with pytest.raises(ValueError, match=r"don't repeat|may or may not"):
        read_moves(written)


def test_long_texts():
    assert read_moves("left, " * 100_000) == "L" * 100_000
    assert read_moves(" " * 500_000 + "l") == "L"
