import dataclasses
import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import batch2048
from batch2048.board import rules
from batch2048.puzzles.replies import find_answer
from tests.support import ROOT, posix_only, random_board, write_jsonl

BOARD = [[2, 2], [4, 0]]  # LU makes 8
RECORDS = [{"id": "a", "board": BOARD}]

READ_AS_LU = [
    "LU", "Answer: LU", "blah\nANSWER: l u.\nThat makes 8.", "So my final answer: Left, Up.", "Answer:LU!",
    "**Answer:** LU", "**Final Answer**: **L**, **U**", "__Answer:__ *left*, then *up*", "**Answer: LU**",
    "### Final Answer:\n\n`LU`\n\nGood luck", "Final Answer:\n```text\nLU\n```\nDone", "Answer: ```LU```",
    "Final Answer:\r\n```\r\nL\r\nU\r\n```\r\n", 'Answer:\n```json\n[\n  "left",\n  "up"\n]\n```', "Answer: L,\nU",
    "Answer:\n1. Left\n2. Up\n\nThis gives 8", "Answer:\n* **Left** (L)\n\n* **Up** (U)",
    "Answer:\nLeft (L)\nUp (U)\nOK",
    "Answer: LU\n- L merges the twos", "Answer: LU (2 moves)", "Answer: LU (left, up)", "Answer: **L** → **U**",
    "Answer: ⬅️ ⬆️", "Answer: ← Left, ↑ Up", "> Answer:\n> LU",
    "Answer\uff1aLU", '{"answer": "LU"}', "<b>Answer:</b> LU",
    "<answer>LU</answer>", "<ANSWER>\nleft\nup\n</ANSWER> bye", "<answer>Answer: LU</answer>", "LU</answer>",
    "Use <answer> tags.\n<answer>LU</answer>", r"<answer>\boxed{LU}</answer>", "Answer: <answer>LU</answer>",
    r"$\boxed{LU}$.", r"\boxed{\text{L, U}}", r"\[ \boxed{\textbf{\text{L}}\,\mathrm{U}} \]", r"\boxed {{{L}{U}}}",
    r"\boxed{L \rightarrow U}", r"\boxed{\text{Left} \to \text{Up}}", r"\boxed{\leftarrow\;\uparrow}",
    r"\boxed{\left[ L,\ U \right]}", r"\boxed{\{L, U\}}", r"\boxed{\text{Answer: LU}}", r"Answer: \( \text{LU} \)",
    "**Final Answer:**\n\\[\n\\boxed{LU}\n\\]", "\\textbf{Answer:}\n$$\nL~U\n$$",
    "Answer: RD\nWait.\nAnswer: LU", r"\boxed{RD} no, <answer>LU</answer>", r"<answer>RD</answer> no, \boxed{LU}",
    "<answer>RD</answer>\nAnswer: LU", "Answer: LU\n<answer>R", "Answer: LU<|im_end|>",
    "<think>Answer: RD</think>LU", "Answer: RD</think>\nLU", "Answer: LU\n<think>or Answer: RD",
    "<think><think></think>L</think>LU",
    "I would go right.\n\n**LU**\n\n", "The moves are:\n```\nleft, up\n```", "RD\nLU",
    '{"answer": "LU", "why": "not RD"}', '{\n "answer": ["L", "U"],\n "max_tile": 8\n}', 'Answer: "L", "U"',
    "Answer: LU<eos>", "Answer: LU<end_of_turn>", "Answer: LU<\uff5cend▁of▁sentence\uff5c>", "Answer: LU\u200b",
    '["L", "U"]', "So:\n$$\nLU\n$$\n---", "It is <|begin_of_box|>LU<|end_of_box|>.", "<response>LU</response>",
    '{"answer": "LU", "reasoning": "At first, answer: RD"}', "analysis: I go\nLU", "Thinking...\tAnswer: LU",
    "Here is my thought process:\nAnswer: LU", "Answer: RD Here is my response: LU",
    "Answer: RD\n[BEGIN FINAL RESPONSE]\nLU\n[END FINAL RESPONSE]<|end|>", "<reasoning> RD </think>LU",
    "<|im_start|>user\n<answer>RD</answer><|im_end|>\n<|im_start|>assistant\nLU<|im_end|>",
    "Answer: LU<|im_end|>\n<|im_start|>assistant\n", "[INST] Answer: RD [/INST] LU</s>",
    "Answer: RD<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\nLU<|eot_id|>",
    "Answer: RD<end_of_turn>\n<start_of_turn>model\nLU", "Answer: LU\n<tool_response>Answer: RD</tool_response>",
]  # fmt: skip
NO_CLEAR_ANSWER = [
    "", " \n", "I would go left and then up.", "The answer is LU.", "LU\nThat is all.", "Answer:", "Answer: **\n```",
    "Answer: LU or RD", "Answer: LU (or RD)", "Answer: LU (RD)", "Answer: LU, which makes 8", "Answer: not LU",
    "Answer: LU\nFinal answer: I give up", "Answer: 8", r"\boxed{8}", r"\boxed{L^2U}", r"\boxed{LU", "<answer>LU",
    "<answer>...</answer>", "<think>Answer: LU", "<think>Answer: LU</think>", "<think>\nLU", "Answer: LU</think>",
    "Answer: ~~RD~~ LU", "Answer: → LU", "Answer: L → U, L", "Answer: [", "Answer: ()",
    "Answer:\n1. Left\n2. Up to merge",
    "Do this:\n1. Slide left\n2. Up", "- Left\n- Up", "L\nU", "Nonanswer: LU", "```", "none", r"\boxed{\textuparrow}",
]  # fmt: skip
THINKING = [
    ("<thinking>", "</thinking>"), ("<seed:think>", "</seed:think>"), ("[THINK]", "[/THINK]"), ("◁think▷", "◁/think▷"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"), ("<|channel>thought\n", "<channel|>"), ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"), ("Thinking...\n", "\n...done thinking.\n\n"),
    ("<|begin_of_thought|>", "<|end_of_thought|>\n<|begin_of_solution|>"), ("<Thought>", "</Thought>"),
    ("<reasoning>", "</reasoning>"), ("<scratchpad>", "</scratchpad>"),
]  # fmt: skip
NO_MOVE = ["<answer></answer>", r"\boxed{}", r"\boxed{\text{none}}", "Answer: []", "Answer: No moves needed.", "[]"]


@pytest.mark.parametrize("form", ["1. {}\n\n", "{}\n", '"{}",\n'])
def test_a_long_list_is_read_whole(form):
    steps = "".join(map(form.format, "LU" * 10))
    for listed in (steps, f"```\n[\n{steps}]\n```" if "," in form else f"\n\n```\n{steps}```"):
        assert find_answer(f"Answer:\n{listed}" + "\nDone." * (listed != steps)).moves == "LU" * 10


@pytest.mark.parametrize(("opening", "closing"), THINKING)
def test_a_guess_in_the_thinking_is_no_answer(opening, closing):
    guess = "A guess: <answer>RD</answer>\nAnswer: RD\nNo."
    assert find_answer(f"{opening}{guess}{closing}LU").moves == "LU"
    assert find_answer(f"{guess}{closing}LU").moves == "LU"
    for cut_off in (f"{opening}{guess}", f"{opening}{guess}{closing}", f"{opening}{guess}{closing}I give up."):
        assert find_answer(cut_off).moves is None


def test_one_kind_of_mark_closes_no_other():
    assert find_answer("<think><reasoning>Hm.</reasoning> Answer: RD").moves is None
    assert find_answer("<think>Here is my response: <answer>RD</answer>. Or").moves is None


def test_other_labels(cli):
    replies = ["<MOVE>left, up</move>", "**final_response:** LU\nBye", "Answer: R\nMove: LU", "Move: R\nAnswer: LU"]
    replies += ["<move>Answer: LU</move>", "答案\uff1aLU", '{"move": "LU", "text": "RD"}', "Move: LU\nremove: R"]
    labels = ["move", "FINAL_RESPONSE:", "答案"]
    assert {batch2048.score(BOARD, reply, answer_label=labels).moves for reply in replies} == {"LU"}
    assert batch2048.score(BOARD, replies[0], answer_label="move").right
    files = write_jsonl("b.jsonl", RECORDS), write_jsonl("a.jsonl", [{"id": "a", "moves": text} for text in replies])
    assert cli("grade", *files, *(f"--answer-label={label}" for label in labels)).status == 0
    assert "--answer-label NAME" in cli("grade", *files, "--extract").out


def test_a_row_knows_its_depth():
    puzzles = batch2048.generate(10, length=(2, 6), size=4)
    for rows in (puzzles.to_dict("records"), (row for _, row in puzzles.iterrows()), puzzles.itertuples()):
        assert all(batch2048.score(row, moves).right for row, moves in zip(rows, puzzles["expected_moves"]))
    row = {"board": "2 2/4 0", "depth": 1.0}
    assert [batch2048.score(row, "LU", depth).verdict for depth in (None, 2)] == ["too_long", "optimal"]
    assert all(batch2048.score(row | {"depth": depth}, "LU").right for depth in (None, pd.NA, "", "inf"))
    assert batch2048.score({"board": "2 2 4/0 0 0", "target": 8}, "LL").right
    for doubtful in ({"grid": BOARD}, {"board": BOARD, "max_moves": 1}, {"board": BOARD, "target": 4}):
        with pytest.raises(ValueError):
            batch2048.score(doubtful, "LU")


def test_a_bracket_is_read_to_its_end():
    assert find_answer("Answer: [L\n" + "U\n" * 9 + "]\nDone.").moves == "L" + "U" * 9


def test_what_is_found():
    wanted = dict.fromkeys(READ_AS_LU, "LU") | dict.fromkeys(NO_CLEAR_ANSWER) | dict.fromkeys(NO_MOVE, "")
    assert {reply: find_answer(reply).moves for reply in wanted} == wanted
    assert all(find_answer(reply).cause for reply in NO_CLEAR_ANSWER)


@pytest.mark.parametrize(
    "piece",
    [
        "<answer>",
        "<think>",
        "</think>",
        "\\boxed{",
        "{",
        "answer ",
        " ",
        "\n",
        "*",
        "```",
        "l(",
        "1. ",
        "←",
        '"thinking":"',
        "<|channel|>final",
        "<|begin_of_box|>",
        "[/INST] ",
    ],
)
def test_a_long_run_of_anything(piece):
    """In quadratic time, these would take many minutes."""
    many = piece * (2**18 // len(piece))
    assert find_answer(many + "x").moves is None
    assert find_answer(f"Answer: L{many}x").moves in (None, "L")


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*READ_AS_LU, *NO_CLEAR_ANSWER, *"{}[]()\n\\\0\ud800İ"]) | st.text(max_size=3)))
def test_no_reply_makes_score_raise(pieces):
    scored = batch2048.score(BOARD, "".join(pieces))
    assert (scored.moves is None) == (scored.verdict == "unreadable")


def test_a_score():
    scored = batch2048.score(BOARD, "Answer: left, up")
    assert scored == batch2048.Score("optimal", True, "LU", 8, 8, "LU")
    with pytest.raises(dataclasses.FrozenInstanceError):
        scored.right = False
    assert {batch2048.score(BOARD, reply).verdict for reply in (None, 3, b"LU", ["LU"])} == {"unreadable"}
    assert batch2048.score(iter(BOARD), "LU" * 600, float("inf")).verdict == "longer"
    with pytest.raises(ValueError):
        batch2048.score([[3]], "L")


@pytest.mark.parametrize("target", [None, 16, "all"])
def test_score_in_threads_agrees_with_grade(target):
    boards = [[row[: 2 + seed % 3] for row in random_board(seed, 3, 0.8, 3)] for seed in range(4)]
    sequences = ("".join(moves) for length in range(4) for moves in itertools.product(rules.MOVES, repeat=length))
    replies = [*(f"<answer>{moves}</answer>" for moves in sequences), *READ_AS_LU, *NO_CLEAR_ANSWER]
    options = {"depth": 2, "target": target, "shape": "any"}
    answers = [{"id": number, "moves": reply, "model": "m"} for number in range(1, 5) for reply in replies]
    graded = batch2048.grade(boards, answers, extract=True, model="model", **options)
    with ThreadPoolExecutor(2) as threads:
        scores = list(threads.map(lambda pair: batch2048.score(*pair, **options), itertools.product(boards, replies)))
    for name in ("verdict", "right", "made_tile", "best_tile", "best_moves"):
        assert graded[name].to_numpy(object, na_value=None).tolist() == [getattr(scored, name) for scored in scores]


@posix_only
def test_score_is_light_and_works_after_a_fork():
    program = f"""
import multiprocessing, sys, batch2048
assert batch2048.score({BOARD}, "LU").right
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply(batch2048.score, ({BOARD}, "Answer: RD")).right
assert batch2048.score({{"board": "2 2/4 0"}}, [{{"role": "assistant", "content": "M: LU"}}], answer_label="m").right
assert not {{"pandas", "pyarrow"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True, timeout=200)


@pytest.mark.parametrize("form", ["dicts", "frame", "a.jsonl", "a.parquet", "a.csv"])
def test_a_list_holds_samples(cli, form):
    lists = [["Answer: LU", "it's\n\\boxed{L}", None], ["L", "U"], []]
    answers = [{"id": "a", "moves": replies, "note": str(number)} for number, replies in enumerate(lists)]
    frame = pd.DataFrame(answers)
    write_jsonl("a.jsonl", answers)
    frame.to_parquet("a.parquet")
    frame.to_csv("a.csv", index=False)
    graded = batch2048.grade(RECORDS, {"dicts": answers, "frame": frame}.get(form, form), extract=True)
    assert list(graded)[-3:] == ["error", "extracted", "note"]
    assert list(graded["note"]) == list("000112")
    assert list(graded["extracted"].fillna("?"))[:5] == ["LU", "L", "?", "L", "U"]
    assert list(graded["verdict"])[:5] == ["optimal", "worse", "unreadable", "worse", "worse"]


def test_a_reply_that_looks_like_a_list_is_one(cli):
    write_jsonl("a.jsonl", [{"id": "a", "moves": reply} for reply in ('["L", "U"]', "['L', 'U']", [["LU", "RD"]])])
    assert list(batch2048.grade(RECORDS, "a.jsonl", extract=True)["verdict"]) == ["optimal"] * 4


def test_extracted_stays_text(cli):
    write_jsonl("boards.jsonl", RECORDS)
    write_jsonl("a.jsonl", [{"id": "a", "moves": ["Answer: =1+1", "Well.\nAnswer: left", "Hm."]}])
    rows = cli("grade", "boards.jsonl", "a.jsonl", "--extract", "-o", "-", "--json", "s.json").rows
    assert [row["extracted"] for row in rows] == ["'=1+1", "left", ""]
    assert rows[2]["error"].startswith("a.jsonl, line 1: the reply has no `Answer:` line")
    assert json.loads(Path("s.json").read_text())["rows"] == 3


def test_extract_is_hinted_only_where_it_helps():
    errors = batch2048.grade(RECORDS, [{"id": "a", "moves": text} for text in ("Answer: LU", "go left")])["error"]
    assert ["extract=True" in error for error in errors] == [True, False]
