"""A doubt that could change an answer is refused before any work, and the way out that it names works."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from batch2048 import solve_many
from tests.support import SHARED, needs_shared, write_jsonl

BOARD = "2 2/0 4"


def column(ended, name):
    return [row[name] for row in ended.rows]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("in.csv", "board\n1 1/2 4\n"),
        ("in.csv", "r1c1,r1c2,r2c1,r2c2\n1,1,2,4\n"),
        ("in.csv", "1,1\n2,4\n"),
        ("in.txt", "2\n1 1\n2 4\n"),
        ("in.json", '[{"board": [[1, 1], [2, 4]]}]'),
    ],
)
def test_exponents_that_pass_as_tiles(cli, name, text):
    Path(name).write_text(text)
    ended = cli("solve", name)
    assert (ended.status, ended.out) == (2, "")
    assert "use --log2, and if they are tiles, --tiles" in ended.err
    assert column(cli("solve", name, "--log2"), "max_tile") == ["16"]
    assert column(cli("solve", name, "--tiles"), "max_tile") == ["8"]
    with pytest.raises(ValueError, match="use log2=True, and if they are tiles, tiles=True"):
        solve_many(name)
    assert (solve_many(name, log2=True)["max_tile"][0], solve_many(name, tiles=True)["max_tile"][0]) == (16, 8)


@pytest.mark.parametrize(
    ("boards", "is_refused"),
    [
        (["3 2/0 4", BOARD, BOARD], True),
        (["3 2/0 4", BOARD, BOARD, BOARD], False),
        (["3 2/0 4", "1 1/0 64"], False),
        (["3 2/0 4", "3 1/0 64"], False),
        (["3 2/0 4", "11 1/0 32"], True),
    ],
)
def test_a_typo_among_tiles_costs_only_its_row(cli, boards, is_refused):
    ended = cli("solve", "-", stdin="\n".join(["board", *boards]))
    assert (ended.status, "--log2" in ended.out + ended.err) == (2 if is_refused else 1, is_refused)


def test_a_judge_takes_what_it_is_given_and_results_hold_tiles(cli):
    assert cli("judge", stdin="2\n1 1\n2 4\n" * 20_000).out == "8\n" * 20_000
    cli("solve", "-", "--tiles", "-o", "out.csv", stdin="board\n1 1/2 4\n")
    assert column(cli("solve", "out.csv"), "max_tile") == ["8"]
    assert "contradict" in cli("solve", "out.csv", "--tiles", "--log2").err


@pytest.mark.parametrize(
    "text",
    ["id,c1,c2,c3,c4\na,2,2,0,4\nb,2,2,0,4\n", "board\n2 2 0 4\n2 2 0 4\n", "[2,2,0,4]\n[2,2,0,4]\n[[2,2],[0,4]]\n"],
)
def test_lines_of_four_numbers_that_say_what_they_are(cli, text):
    assert set(column(cli("solve", "-", stdin=text), "board")) == {BOARD}


def test_a_frame_of_four_unnamed_columns():
    frame = pd.DataFrame([[2, 2, 0, 4]] * 8)
    with pytest.raises(ValueError, match=r"reshape\(-1, 4, 4\).*shape='2x2'"):
        solve_many(frame)
    assert list(solve_many(frame, shape="2x2")["size"]) == [2] * 8
    assert list(solve_many(frame.to_numpy().reshape(-1, 4, 4))["size"]) == [4] * 2


@pytest.mark.parametrize("side", [3, 4, 5])
def test_a_square_list_that_may_be_flat_boards(cli, side):
    cells = side * side
    Path("in.json").write_text(json.dumps([[2] * cells] * cells))
    assert f"(--shape {cells}x{cells}) or a flat board each (--shape {side}x{side})" in cli("solve", "in.json").err
    assert column(cli("solve", "in.json", "--shape", f"{cells}x{cells}"), "size") == [str(cells)]
    assert column(cli("solve", "in.json", "--shape", f"{side}x{side}"), "size") == [str(side)] * cells
    Path("in.json").write_text(json.dumps([[2] * 4] * 4))
    assert column(cli("solve", "in.json"), "size") == ["4"]


@pytest.mark.parametrize("count", [1, 2000])
def test_a_flat_last_board_that_is_cut_short(cli, count):
    text = "id,board\n" + f"a,{'2 ' * 15}4\n" * count + "b,2 2 2 2"
    assert "is the file truncated?" in cli("solve", "-", stdin=text).rows[-1]["error"]
    assert cli("solve", "-", stdin=text + "\n").status == 0
    assert cli("solve", "-", stdin=text.replace("b,2 2 2 2", "b,[2 2 2 2]")).status == 0


def test_hex_boards_of_mixed_lengths(cli):
    text = "board\n1100000000000002\n1102\n"
    ended = cli("solve", "-", "--hex", "forward", stdin=text)
    assert (ended.status, "--shape 4x4" in ended.err, "--shape any" in ended.err) == (2, True, True)
    assert column(cli("solve", "-", "--hex", "forward", "--shape", "4x4", stdin=text), "size") == ["4", "4"]
    assert column(cli("solve", "-", "--hex", "forward", "--shape", "any", stdin=text), "size") == ["4", "2"]
    late = cli("solve", "-", "--hex", "forward", stdin="board\n" + "1100000000000002\n" * 1500 + "0x1102\n")
    assert "--shape 4x4" in late.rows[-1]["error"]


@pytest.mark.parametrize("name", ["max_moves", "depth_limit", "maxDepth", "Moves left"])
def test_a_depth_under_another_name(cli, name):
    records = [{"board": BOARD, name: 1}]
    write_jsonl("in.jsonl", records)
    ended = cli("solve", "in.jsonl")
    assert (ended.status, ended.out, f"depth={name}" in ended.err) == (2, "", True)
    assert column(cli("solve", "in.jsonl", "--column", f"depth={name}"), "max_tile") == ["4"]
    for settling in ("--keep", name), ("--depth", 5):
        assert column(cli("solve", "in.jsonl", *settling), "max_tile") == ["8"]
    with pytest.raises(ValueError, match=f"columns={{'depth': '{name}'}}"):
        solve_many(records)
    with pytest.raises(ValueError, match="may be meant as one"):
        solve_many([{"board": BOARD}] * 1500 + records)


def test_a_misspelled_key_is_refused_however_long_the_input(cli):
    text = f'{{"board": "{BOARD}", "limit": 1, "note": "{"x" * 500}"}}\n' * 7000
    Path("in.jsonl").write_text(text)
    assert cli("solve", "in.jsonl", "--column", "depth=limt")[:2] == (2, "")
    for name in "in.jsonl", "-":
        for option in ("--column", "depth=limt"), ("--keep", "limt"):
            ended = cli("solve", name, *option, "-o", "out.csv", stdin=text)
            assert (ended.status, "limt" in ended.err, list(Path().glob("out*"))) == (2, True, [])
    with pytest.raises(ValueError, match="no record had a column 'limt'"):
        solve_many(map(json.loads, [text.partition("\n")[0]] * 50_000), columns={"depth": "limt"}, jobs=1)
    late = text + f'{{"board": "{BOARD}", "limt": 0}}\n'
    assert cli("solve", "-", "--column", "depth=limt", "-o", "out.csv", stdin=late).status == 0
    assert Path("out.csv").read_text().splitlines()[-1].startswith("7001,2,0,")


@pytest.mark.parametrize("header", ["board\n", ""])
def test_a_missing_board_in_a_table_of_one_column(cli, header):
    ended = cli("solve", "-", stdin=f'{header}""\n{BOARD}\n\n""\n{BOARD}\n')
    assert column(ended, "status") == ["invalid", "ok", "invalid", "ok"]


@pytest.mark.parametrize("word", ["#N/A", "NA", " null ", "-", "\\N", "<NA>"])
def test_the_words_for_no_value(cli, word):
    [row] = cli("solve", "-", stdin=f"board,depth,expected\n{BOARD},{word},{word}\n").rows
    assert (row["status"], row["depth"], row["expected"]) == ("ok", "5", "")


def test_an_unused_id_gets_a_notice(cli):
    Path("in.csv").write_text(f"puzzle_id,board\np7,{BOARD}\n")
    assert "the ids are the records' numbers; if it holds `id`, use --column id=puzzle_id" in cli("solve", "in.csv").err
    for options in ("--column", "id=puzzle_id"), ("--keep", "puzzle_id"):
        assert cli("solve", "in.csv", "--quiet", *options).err == ""


@pytest.mark.parametrize(
    ("text", "boards"),
    [
        (f'"name"\t"board"\n"1"\t"p"\t"{BOARD}"\n', [BOARD]),
        (
            "c1 c2 c3 c4 c5 c6 c7 c8 c9\n".replace(" ", ",") + "".join(f"{n}{',2' * 9}\n" for n in "123"),
            ["2 2 2/" * 2 + "2 2 2"] * 3,
        ),
        ('board\n"2\n2 2\n0 4\n"\n', [BOARD]),
    ],
)
def test_row_names_and_judge_format_in_a_cell(cli, text, boards):
    assert column(cli("solve", "-", stdin=text), "board") == boards


@needs_shared
@pytest.mark.parametrize(
    ("arguments", "tiles"),
    [
        ("dots-under-title.txt --format grid", "8 32 64"),
        ("dashes-top-rows.txt --format grid", "128"),
        ("opening-exponents.jsonl --log2", "4 4"),
        ("frames-with-scores.txt", "4 16"),
        ("printed-arrays-log.txt", "4 16"),
        ("judge-text-in-json.json --records tests --column board=input --column expected=output", "32"),
        ("games-of-turns.json --records games.*.turns --column board=state", "8 16 32"),
        ("game-per-line.jsonl --records turns", "8 16 32"),
        ("row-names.tsv", "8 32"),
        ("size-score-3.txt --format grid", "32"),
        ("tests-in-groups", "16 32"),
        ("tests-two-namings", "16 32"),
        ("pairs-txt", "32"),
        ("pairs-dot-a", "32"),
    ],
)
def test_the_shared_real_layouts(cli, arguments, tiles):
    name, *options = arguments.split()
    ended = cli("solve", SHARED / "cases/real" / name, *options)
    assert (ended.status, column(ended, "max_tile")) == (0, tiles.split())
    assert not options or options[0] in cli("solve", SHARED / "cases/real" / name).err


@pytest.mark.parametrize("as_given", [list, lambda rows: pd.DataFrame(rows).add_prefix("c")], ids=["lists", "frame"])
def test_rows_of_four_numbers_are_refused_in_python_too(as_given):
    boards = as_given([[2, 2, 0, 64]] * 8)
    with pytest.raises(ValueError, match="shape='2x2'"):
        solve_many(boards)
    assert list(solve_many(boards, shape="2x2")["max_tile"]) == [64] * 8


@pytest.mark.parametrize("as_given", [list, pa.Table.from_pylist], ids=["records", "arrow"])
def test_a_depth_beside_a_nested_board_is_not_passed_over(as_given):
    boards = as_given([{"doc": {"board": "2 2/4 0", "depth": 1}}])
    columns = {"board": "doc.board"}
    with pytest.raises(ValueError, match=r"'depth': 'doc\.depth'"):
        solve_many(boards, columns=columns)
    assert list(solve_many(boards, columns=columns | {"depth": "doc.depth"})["max_tile"]) == [4]
    assert "doc.depth" not in solve_many(boards, 2, columns=columns, keep_all=True)
    assert list(solve_many(as_given([{"doc": {"board": "2 2/4 0"}}]), columns=columns)["max_tile"]) == [8]
