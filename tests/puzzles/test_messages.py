"""A model is graded on its own last text, however an API or a trainer stored it."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import batch2048
from batch2048.puzzles.messages import replies_in
from tests.support import ROOT, SHARED, needs_shared, write_jsonl

ROW = {"id": "a", "board": "2 2/4 0"}
RIGHT = "It's easy.\nLU"
GUESS = "<answer>D</answer>"
USER = {"role": "user", "content": GUESS}
ASSISTANT = {"role": "assistant", "content": RIGHT}
BLOCKS = [{"type": "thinking", "thinking": GUESS}, {"type": "text", "text": RIGHT}, {"type": "tool_use", "name": GUESS}]
CALL = {"role": "assistant", "content": None, "tool_calls": [{"function": {"arguments": GUESS}}]}
PARTS = {"role": "model", "parts": [{"text": RIGHT}, {"text": GUESS, "thought": True}]}
OUTPUT = [
    {"type": "reasoning", "content": [{"type": "reasoning_text", "text": GUESS}]},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": RIGHT}]},
]
CHOICE = {"index": 0, "message": ASSISTANT | {"reasoning_content": GUESS}, "finish_reason": "stop"}

ONE_RIGHT_REPLY = {
    "a message": ASSISTANT | {"reasoning": GUESS},
    "one in a list": [ASSISTANT],
    "a conversation": [{"role": "system", "content": GUESS}, USER, USER | {"role": "assistant"}, USER, ASSISTANT, USER],
    "with tools": [USER, CALL, {"role": "tool", "content": GUESS}, ASSISTANT],
    "blocks": BLOCKS,
    "blocks in a message": [{"role": "assistant", "content": BLOCKS}],
    "blocks stored as text": [USER, {"role": "assistant", "content": json.dumps(BLOCKS)}],
    "two blocks of text": [{"type": "text", "text": "Answer:"}, {"type": "text", "text": "LU"}],
    "a block of reasoning with text": [{"type": "text", "text": RIGHT}, {"type": "reasoning", "text": GUESS}],
    "ShareGPT": [{"from": "human", "value": GUESS}, {"from": "gpt", "value": RIGHT}],
    "LangChain": [{"type": "human", "data": {"content": GUESS}}, {"type": "ai", "data": {"content": RIGHT}}],
    "LangChain's dumps": [
        {"lc": 1, "type": "constructor", "kwargs": {"type": "human", "content": GUESS}},
        {"lc": 1, "type": "constructor", "kwargs": {"type": "ai", "content": RIGHT}},
    ],
    "Pydantic AI": [
        {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": GUESS}]},
        {
            "kind": "response",
            "parts": [{"part_kind": "text", "content": RIGHT}, {"part_kind": "thinking", "content": GUESS}],
        },
    ],
    "AutoGen": [{"source": "user", "content": GUESS}, {"source": "assistant", "content": RIGHT}],
    "OpenTelemetry": [{"role": "assistant", "parts": [{"type": "text", "content": RIGHT}]}],
    "Llama on Bedrock": {"generation": RIGHT, "stop_reason": "stop"},
    "Titan": {"results": [{"outputText": RIGHT, "completionReason": "FINISH"}]},
    "a log's record": {"prompt": GUESS, "answer": "D", "response": RIGHT},
    "pairs": [["user", GUESS], ["assistant", RIGHT]],
    "channels": [USER, {"role": "assistant", "channel": "analysis", "content": GUESS}, ASSISTANT],
    "a chat completion": {"object": "chat.completion", "choices": [CHOICE]},
    "a line of a batch": {"status_code": 200, "body": {"choices": [CHOICE]}},
    "a response's output": OUTPUT,
    "a response": {"object": "response", "output": OUTPUT, "text": {"format": {"type": "text"}}},
    "Anthropic": {"type": "message", "role": "assistant", "content": BLOCKS, "stop_reason": "end_turn"},
    "Gemini": {"candidates": [{"content": PARTS, "finishReason": "STOP"}]},
    "Gemini's parts": PARTS["parts"],
    "Bedrock": {"output": {"message": {"role": "assistant", "content": [{"reasoningContent": GUESS}, {"text": "LU"}]}}},
    "Ollama": {"response": RIGHT, "thinking": GUESS},
    "a pipeline": [{"generated_text": [USER, ASSISTANT]}],
    "structured output": {"answer": "LU", "reasoning": GUESS},
    "structured output in a message": [{"role": "assistant", "content": '{"answer": "LU", "text": "D"}'}],
}
NO_REPLY = [
    [USER],
    [USER, ASSISTANT, USER, CALL],
    [{"role": "assistant", "content": "", "reasoning_content": GUESS}],
    {"prompt": GUESS, "answer": "LU"},
    BLOCKS[:1],
    OUTPUT[:1],
    [{"type": "reasoning.text", "text": GUESS}],
    PARTS["parts"][1:],
    [{"role": "assistant", "channel": "analysis", "content": GUESS}],
]


def verdicts(answers):
    return list(batch2048.grade([ROW], answers, extract=True)["verdict"])


@pytest.mark.parametrize("name", ONE_RIGHT_REPLY)
def test_one_reply_however_it_is_stored(cli, name):
    reply = ONE_RIGHT_REPLY[name]
    assert {batch2048.score(ROW, form).verdict for form in (reply, json.dumps(reply), repr(reply))} == {"optimal"}
    answers = [{"id": "a", "moves": reply}]
    pd.DataFrame(answers).to_csv("a.csv")
    pq.write_table(pa.Table.from_pylist(answers), "a.parquet")
    from_parquet = pd.read_parquet("a.parquet")  # its lists are NumPy's arrays
    from_parquet.to_csv("arrays.csv")
    assert batch2048.score(ROW, from_parquet["moves"][0]).right
    for form in (answers, write_jsonl("a.jsonl", answers), "a.csv", "a.parquet", from_parquet, "arrays.csv"):
        assert verdicts(form) == ["optimal"], form


def test_nothing_stands_in_for_a_reply_that_is_not_there(cli):
    assert {batch2048.score(ROW, reply).verdict for reply in NO_REPLY} == {"unreadable"}
    answers = [{"id": "a", "moves": reply} for reply in NO_REPLY]
    assert verdicts(write_jsonl("a.jsonl", answers)) == ["unreadable"] * len(NO_REPLY)


@pytest.mark.parametrize(
    "samples",
    [
        [[USER, ASSISTANT], [USER, USER | {"role": "assistant"}]],
        {"choices": [CHOICE, {"index": 1, "message": USER | {"role": "assistant"}}]},
        [{"index": 0, "text": RIGHT}, {"index": 1, "text": GUESS}],
        "['LU' 'D']",
    ],
)
def test_several_replies_are_samples(samples):
    assert verdicts([{"id": "a", "moves": samples}]) == ["optimal", "worse"]
    assert batch2048.score(ROW, samples).verdict != "optimal"


def test_the_objects_of_a_client():
    class Message:
        def model_dump(self):
            return ASSISTANT

        def __repr__(self):
            return f"Message(content={RIGHT!r}, role='assistant', reasoning={GUESS!r}, reason=<Reason.STOP: 'stop'>)"

    assert batch2048.score(ROW, [USER, Message()]).right
    assert verdicts([{"id": "a", "moves": Message()}]) == ["optimal"]


def test_messages_that_are_each_stored_as_text():
    assert verdicts([{"id": "a", "moves": [json.dumps(USER), json.dumps(ASSISTANT)]}]) == ["optimal"]


def test_an_object_is_read_by_its_fields():
    output = SimpleNamespace(outputs=[SimpleNamespace(index=0, text=RIGHT)], prompt=GUESS)
    assert batch2048.score(ROW, output).right


def test_messages_without_extract_get_the_hint():
    assert "extract=True" in batch2048.grade([ROW], [{"id": "a", "moves": [USER, ASSISTANT]}])["error"][0]


words = st.sampled_from(["role", "type", "text", "content", "choices", "message", "thought", "assistant", "user", "LU"])
values = st.recursive(
    words | st.none() | st.integers() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
)


@settings(max_examples=200)
@given(values)
def test_any_value_gives_replies(value):
    for form in (value, repr(value), repr(value)[:-1]):
        assert all(isinstance(reply, str | None) for reply in replies_in(form))
        assert replies_in(form)


@pytest.mark.parametrize("piece", ["[", "[{'a':", "'", "\\'", "} ", "A(b=", "<A: "])
def test_a_long_run_of_anything(piece):
    assert batch2048.score(ROW, "[{'role': " + piece * (2**18 // len(piece))).verdict == "unreadable"


def test_a_conversation_that_was_cut_off_is_not_read_as_text():
    assert batch2048.score(ROW, json.dumps([USER, ASSISTANT])[:-12]).verdict == "unreadable"


def test_a_reply_that_holds_itself():
    endless = []
    endless.append(endless)
    assert batch2048.score(ROW, endless).verdict == "unreadable"


def test_long_replies_keep_memory_flat(tmp_path):
    replies = [f"{number} {'Hm. ' * 25_000}\nAnswer: LU" for number in range(1000)]  # 100 MB
    pq.write_table(pa.table({"id": ["a"] * 1000, "moves": replies}), tmp_path / "a.parquet", write_batch_size=8)
    program = """
import sys, pyarrow
from batch2048.cli import main
assert main(["grade", *sys.argv[1:], "--extract", "--jobs", "1", "--quiet"]) == 0
print(pyarrow.default_memory_pool().max_memory() / 2**20)
"""
    files = write_jsonl(tmp_path / "b.jsonl", [ROW]), tmp_path / "a.parquet", "-o", tmp_path / "graded.csv"
    assert float(subprocess.check_output([sys.executable, "-c", program, *files], cwd=ROOT, timeout=200)) < 70


@needs_shared
@pytest.mark.parametrize(
    ("name", "column", "expected"),
    [
        ("chat-messages", "messages", "worse worse"),
        ("chat-messages", "messages.-1.content", "worse worse"),
        ("content-blocks", "content", "optimal optimal"),
        ("one-message", "completion", "optimal optimal"),
        ("thinking-channels", "reply", "unreadable optimal"),
        ("thinking-brackets", "reply", "unreadable optimal"),
        ("other-labels", "reply --answer-label move --answer-label FINAL_RESPONSE", "optimal optimal"),
    ],
)
def test_the_shared_replies(cli, name, column, expected):
    folder = Path(SHARED, "cases", "real")
    options = f"--extract -o - --answer-column moves={column}".split()
    rows = cli("grade", folder / "two.jsonl", folder / f"{name}.jsonl", *options).rows
    assert [row["verdict"] for row in rows] == expected.split()
