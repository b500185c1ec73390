import hashlib
import itertools
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import batch2048
from batch2048 import solve_many
from batch2048.board import rules
from batch2048.board.boards import Boards
from batch2048.hunt.mistakes.standard import standard_set
from batch2048.pool import in_order
from batch2048.puzzles import choose, draw
from batch2048.puzzles.symmetry import symmetry_keys
from batch2048.puzzles.wishes import Wishes
from tests.support import breadth_first, rows_of, write_jsonl


def board_of(row):
    return [list(map(int, line.split())) for line in row["board"].strip("[]").split("/")]


def least_image(board):
    turns = (np.rot90(side, turn) for side in (np.array(board), np.array(board).T) for turn in range(4))
    return str(min(image.tolist() for image in turns))


def digest(boards):
    return hashlib.sha256(",".join(boards).encode()).hexdigest()[:12]


def test_a_seed_keeps_its_released_boards_except_those_with_no_tile(cli):
    def boards(*options):
        return [row["board"] for row in cli("generate", *options).rows]

    released = ["32 0/0 16", "0 0/0 0", "0 0/0 512", "0", "0", "0", "0", "0"]
    for old, new in zip(released, boards("--count", 8, "--size", "1-2", "--fill", 0.3, "--seed", 5), strict=True):
        assert new == old if old.strip("0 /") else new.strip("0 /") and new.count("/") == old.count("/")
    several_batches = boards("--count", 4000, "--size", "1-12", "--fill", 0.3, "--seed", 5)
    assert digest(board for board in several_batches if board.count("/") >= 6) == "24eae09bde19"
    assert digest(boards("--count", 300, "--size", "1-32", "--played", 20, "--seed", 2)) == "c46715bc35b5"


@pytest.mark.parametrize(
    ("options", "released"),
    [
        ("--count 20000 --distinct --answers", "f540630ab5b5"),
        ("--count 3000 --size 2-3 --max-tile 16 --distinct", "5306fc11abf2"),
        ("--count 301 --shape 2x3 --length 1-3 --distinct --prompt", "7cd8a62d8d8f"),
        ("--count 50 --shape 1x4 --distinct --answers --format jsonl", "9ab2c395d9c3"),
        ("--count 900 --played 30 --distinct --depth inf --format json", "1a49d4dd7ec0"),
        ("--count 2000 --size 3 --max-tile 8 --exclude train.csv", "9df37a2563b0"),
        ("--count 200 --unique-first-move --depth 4", "5b2097320845"),
    ],
)
def test_a_seed_keeps_the_sets_of_release_0_3(cli, options, released):
    cli("generate", "--count", 300, "--size", 3, "--max-tile", 8, "--seed", 9, "-o", "train.csv")
    assert digest([cli("generate", *options.split(), "--seed", 3).out]) == released


@pytest.mark.parametrize(("fill", "tiles"), [(0, 0), (1e-300, 1)])
def test_only_fill_0_makes_empty_boards(cli, fill, tiles):
    rows = cli("generate", "--size", "1-6", "--fill", fill).rows
    assert {rules.tile_count(board_of(row)) for row in rows} == {tiles}


@pytest.mark.parametrize("kind", [(), ("--played", 40)], ids=["random", "played"])
def test_lengths_take_turns_and_answers_are_exhaustives(cli, kind):
    rows = cli("generate", "--count", 62, "--size", "3-4", "--length", "2-6", *kind).rows
    assert list(rows[0]) == ["id", "depth", "board", "expected", "expected_moves", "length"]
    assert [(row["id"], row["depth"], row["length"]) for row in rows] == [
        (f"b{number + 1}", "6", str(2 + number % 5)) for number in range(62)
    ]
    solved = solve_many([board_of(row) for row in rows], 6, solver="exhaustive")
    assert [(int(row["expected"]), row["expected_moves"], int(row["length"])) for row in rows] == [
        (tile, moves, len(moves)) for tile, moves in zip(solved["max_tile"], solved["moves"])
    ]


def test_the_depth_of_a_length(cli):
    for options, depth in ((("--length", "0-2"), "5"), (("--length", 3, "--depth", "inf"), "inf")):
        assert {row["depth"] for row in cli("generate", "--count", 6, "--size", 3, *options).rows} == {depth}


@pytest.mark.parametrize("options", [("--length", "2-4"), ()], ids=["by length", "any length"])
def test_one_first_move_starts_a_shortest_solution(cli, options):
    rows = cli("generate", "--count", 30, "--size", 3, "--max-tile", 16, "--unique-first-move", *options).rows
    assert len(rows) == 30
    for board in map(board_of, rows):
        tile, moves = breadth_first(board, 5)
        paths = map("".join, itertools.product(rules.MOVES, repeat=len(moves)))
        assert len({path[0] for path in paths if rules.largest_tile(rules.replay(board, path)[-1]) == tile}) == 1


def test_distinct_finds_every_kind_of_board_once(cli, monkeypatch):
    monkeypatch.setattr(choose, "_PATIENCE", 100_000)
    every = ([cells[:2], cells[2:]] for cells in itertools.product([0, 2, 4], repeat=4) if any(cells))
    kinds = {least_image(board) for board in every}
    options = "generate", "--size", 2, "--max-tile", 4, "--distinct", "--count"
    assert Counter(least_image(board_of(row)) for row in cli(*options, len(kinds)).rows) == Counter(kinds)
    one_more = cli(*options, len(kinds) + 1)
    assert (one_more.status, one_more.out) == (2, "")
    assert "only 20 of 21; try a lower --count, or without --distinct" in one_more.err


@pytest.mark.parametrize("shapes", [[(2, 3)], [(1, 1), (2, 2), (3, 3)]])
def test_symmetry_keys(shapes):
    rng = np.random.default_rng(0)
    boards = [(2 * rng.integers(2, size=shape)).tolist() for shape in shapes * 200]
    pairs = set(zip(symmetry_keys(Boards.from_lists(boards, 0)), map(least_image, boards)))
    assert len(pairs) == len(dict(pairs)) == len({image for _, image in pairs})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--size 2 --length 3-5 --count 9", "only 0 of 3 of length 4, 0 of 3 of length 5; try another --length"),
        ("--size 2 --length 4 --played", "had 0 to 3 moves), or richer boards, with a larger --size"),
        ("--size 8 --fill 1 --max-tile 2 --length 1", "shorter solutions, with a smaller --size or --depth"),
        ("--size 1 --unique-first-move", "only 0 of 100; try without --unique-first-move"),
        ("--length 1-3 --unique-first-move", "start --length at 2"),
        ("--depth 1 --unique-first-move", "raise --depth"),
        ("--length 2-8 --depth 5", "lower --length, or raise --depth"),
        ("--length 8-2", "runs backwards"),
        ("-o tests/ --format csv", "drop --format"),
        ("--size 1 --length 1 -o tests/", "0 of 100 of length 1"),
        ("-o .", "end it with a slash"),
        ("--shape 2x3 -o tests/", "no place for a rectangle"),
        ("--shape 2x3 --size 3", "contradict each other"),
        ("--tricky --count 100", "drop --count"),
        ("--tricky --seed 0", "drop --seed"),
        ("--tricky --distinct", "drop --distinct"),
        ("--tricky --depth inf", "--depth 1 to 10"),
        ("--prompt --format judge", "no place for --prompt"),
        ("--id-prefix ../ -o tests/", "can't hold a slash"),
        ("--depth 10 -o boards.txt", "no place for the depth 10"),
        ("--length 6 -o boards.txt", "no place for the depth 6"),
        ("--shape any", "as in 3x4"),
    ],
)
def test_a_request_that_cannot_be_met(cli, monkeypatch, options, words):
    monkeypatch.setattr(choose, "_PATIENCE", 1_000_000)
    ended = cli("generate", "-o", "set.csv", *options.split())
    assert (ended.status, list(Path().iterdir())) == (2, [])
    assert words in ended.err


@pytest.mark.parametrize("options", [("--depth", 7), ("--length", "6-7", "--played")])
def test_a_folder_of_tests(cli, options):
    assert cli("generate", "--count", 12, *options, "-o", "tests/") == (0, "", "")
    solved = cli("solve", "tests", "--solver", "exhaustive")
    assert {row["depth"] for row in solved.rows} == {"7"}
    expected = [(row["id"], row["board"], "true") for row in cli("generate", "--count", 12, *options).rows]
    assert [(row["id"], row["board"], row["correct"]) for row in solved.rows] == expected
    assert "already holds tests" in cli("generate", "-o", "tests/").err


@pytest.mark.parametrize("options", ["--length 2-5 --distinct --unique-first-move", "--answers --count 30000"])
def test_the_set_is_the_same_with_workers(cli, monkeypatch, options):
    monkeypatch.setattr(in_order, "SMALL_JOB_SECONDS", -1)
    alone, shared = (cli("generate", "--size", "4-5", "--count", 400, *options.split(), "--jobs", n) for n in (1, 2))
    assert alone.status == 0
    assert alone.out == shared.out


@pytest.mark.parametrize("shape", [(1, 4), (2, 5), (4, 3)])
@pytest.mark.parametrize("kind", [(), ("--played", 12)], ids=["random", "played"])
def test_rectangles(cli, shape, kind):
    options = "--shape", "{}x{}".format(*shape), "--length", "1-2", "--distinct", "--count", 10, *kind
    rows = cli("generate", *options).rows
    assert len({least_image(board_of(row)) for row in rows}) == 10
    for row in rows:
        assert np.shape(board_of(row)) == shape
        assert (int(row["expected"]), row["expected_moves"]) == breadth_first(board_of(row), 5)


@pytest.mark.parametrize("shape", [(2, 5), (5, 2), (1, 3)])
def test_a_game_on_a_rectangle_keeps_within_it(shape):
    cells = draw.draw(Wishes.of({"shape": shape, "played": 40}), np.random.default_rng(0), 200).cells
    assert cells.any(axis=0).sum() == cells[:, : shape[0], : shape[1]].any(axis=0).sum() == np.prod(shape)


def test_a_square_shape_is_a_size(cli):
    assert cli("generate", "--shape", "3x3").out == cli("generate", "--size", 3).out


def test_options_that_a_game_has_no_use_for_get_a_notice(cli):
    assert "have no effect" in cli("generate", "--played", "--max-tile", 8).err
    assert cli("generate", "--played").err == ""


def test_excluded_boards_and_their_images_never_come(cli, monkeypatch):
    monkeypatch.setattr(choose, "_PATIENCE", 100_000)
    options = "generate", "--size", 2, "--max-tile", 4, "--count"
    taken = cli(*options, 18, "--distinct").rows
    Path("a.csv").write_text("board\n" + "".join(row["board"] + "\n" for row in taken[:9]))
    write_jsonl("b.jsonl", [{"board": np.rot90(board_of(row)).tolist()} for row in taken[9:]])
    rows = cli(*options, 30, "--exclude", "a.csv", "--exclude", "b.jsonl").rows
    kinds = {least_image(board_of(row)) for row in rows}
    assert (len(rows), len(kinds)) == (30, 2)
    assert not kinds & {least_image(board_of(row)) for row in taken}
    assert "another --seed" in cli(*options, 20, "--distinct", "--exclude", "a.csv").err
    assert "also an input" in cli(*options, 1, "--exclude", "a.csv", "-o", "a.csv").err
    Path("a.csv").write_text("board\n2 2/0 0\n100 3/0 0\n")
    assert "--exclude: a.csv, line 3" in cli(*options, 1, "--exclude", "a.csv").err


def test_no_board_of_an_excluded_folder_gets_through(cli):
    options = "generate", "--size", 3, "--count", 8, "--distinct"
    Path("train/deep/er").mkdir(parents=True)
    cli("generate", "--size", 2, "-o", "train/other.csv")
    cli(*options, "-o", "train/deep/er/t.csv")
    training = Path("train/deep/er/t.csv").read_text()
    rows = cli(*options, "--exclude", "train").rows
    assert len({row["board"] for row in rows + rows_of(training)}) == 16
    assert "also an input" in cli(*options, "--exclude", "train", "-o", "train/deep/er/t.csv").err
    Path("train/_manifest.json").write_text('{"files": 2}')
    assert cli(*options, "--exclude", "train").rows == rows
    Path("train/more.dat").write_text(training)
    ended = cli(*options, "--exclude", "train")
    assert (ended.status, "more.dat" in ended.err) == (2, True)


def test_a_flat_rectangle_is_excluded():
    train = batch2048.generate(8, shape="2x8", distinct=True)
    flat = train.assign(board=train["board"].str.replace("/", " "))
    assert not set(batch2048.generate(8, shape="2x8", distinct=True, exclude=flat)["board"]) & set(train["board"])


@pytest.mark.parametrize("name", ["set.csv", "set.tsv", "set.json", "set.jsonl.gz", "set.parquet", "set.txt"])
def test_an_earlier_set_is_replaced(cli, name):
    Path(name).touch()
    assert cli("generate", "--size", 2, "--max-tile", 4, "-o", name).status == 0
    for seed in (1, 2):
        assert cli("generate", "--id-prefix", "set2", "--seed", seed, "-o", name).status == 0


@pytest.mark.parametrize("name", ["mine.csv", "mine.jsonl", "mine.parquet"])
@pytest.mark.parametrize("ids", [["opening"], ["1", "2"], ["q1", "q2"], ["b1", "b7"]])
def test_a_dataset_of_the_users_is_not_replaced(cli, name, ids):
    frame = pd.DataFrame({"id": ids, "board": "2 2/0 4"})
    frame.to_csv("mine.csv", index=False)
    write_jsonl("mine.jsonl", frame.to_dict("records"))
    frame.to_parquet("mine.parquet")
    before = Path(name).read_bytes()
    assert (cli("generate", "-o", name).status, Path(name).read_bytes()) == (2, before)


def test_judge_format_at_another_depth_goes_to_a_stream(cli):
    ended = cli("generate", "--depth", 10, "--format", "judge")
    assert (ended.out, "--depth 10" in ended.err) == (cli("generate", "--format", "judge").out, True)


def test_a_turned_rectangle_is_an_image_and_another_shape_is_not():
    keys = symmetry_keys(Boards.from_lists([[[2, 4, 8, 0]], [[0], [8], [4], [2]], [[2, 4], [8, 0]]], 0))
    assert keys[0] == keys[1] != keys[2]


def test_following_the_prompt_is_optimal(cli):
    cli("generate", "--count", 24, "--length", "0-3", "--size", 3, "--prompt", "--id-prefix", "test-", "-o", "set.csv")
    rows = rows_of(Path("set.csv").read_text())
    form = "<answer>...</answer>"
    assert rows[1]["id"] == "test-2"
    (frame,) = {row["prompt"].replace(row["board"].replace("/", "\n"), "") for row in rows}  # all else is the same
    assert "at most 5 moves" in frame
    assert form in frame
    replies = [{"id": row["id"], "moves": form.replace("...", row["expected_moves"])} for row in rows]
    assert cli("grade", "set.csv", write_jsonl("a.jsonl", replies), "--extract").out.startswith("24 of 24 right")
    assert batch2048.score(board_of(rows[0]), frame).verdict == "unreadable"


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("--count 100", {}),
        (
            "--count 5 --size 2-3 --seed 0 --played --depth 0",
            {"count": 5, "size": (2, 3), "seed": 0, "played": True, "depth": 0},
        ),
        (
            "--count 6 --shape 2x3 --length 1-2 --distinct --prompt --id-prefix x",
            {"count": 6, "shape": (2, 3), "length": "1-2", "distinct": True, "prompt": True, "id_prefix": "x"},
        ),
        ("--tricky --depth 2", {"tricky": True, "depth": 2}),
    ],
)
def test_the_function_makes_the_commands_set(cli, options, keywords):
    assert rows_of(batch2048.generate(**keywords).to_csv(index=False)) == cli("generate", *options.split()).rows


def test_the_function_excludes_frames_and_refuses_bad_options():
    train = batch2048.generate(10, size=2, max_tile=4)
    for exclude in (train, [train[:5], train[5:]], list(map(board_of, train.to_dict("records")))):
        assert not set(batch2048.generate(20, size=2, max_tile=4, exclude=exclude)["board"]) & set(train["board"])
    for bad in ({"count": 0}, {"fill": "x"}, {"size": 3, "shape": "2x3"}, {"distinct": "no"}, {"seed": True}):
        with pytest.raises(ValueError):
            batch2048.generate(**bad)


def test_the_tricky_set(cli):
    rows = cli("generate", "--tricky", "--depth", 2).rows
    assert list(rows[0]) == ["id", "depth", "board", "expected"]
    assert list(map(board_of, rows)) == [list(map(list, board)) for board in standard_set(2)]
    assert cli("generate", "--tricky", "--depth", 2, "-o", "tests/").status == 0
    solved = cli("solve", "tests", "--solver", "exhaustive").rows
    assert [(row["board"], row["max_tile"], row["correct"]) for row in solved] == [
        (row["board"], row["expected"], "true") for row in rows
    ]
