"""What a reply says outside the model's thinking.

    text <open> thinking <close> text    The thinking is cut out.
    text <open> thinking                 The reply was cut off while the model thought.
    thinking <close> text                The prompt opened the thinking.

Each kind of mark is cut out in its turn, so one kind can't close another. Every pattern takes linear time.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple


class _Marks(NamedTuple):
    hint: str  # in lower case. A text without it has neither mark, and is spared the search
    pattern: re.Pattern[str]  # matches either mark


def _marks(hint: str, opening: str | None, closing: str | None) -> _Marks:
    """The group comes last, so that `re` sees the character that both marks start with, and skips to it."""
    choices = [opening and f"{opening}(?P<opening>)", closing]
    return _Marks(hint, re.compile("|".join(filter(None, choices)), re.IGNORECASE))


def _element(hint: str, name: str) -> _Marks:
    return _marks(hint, f"<{name}>", f"</{name}>")


_MORE_FOLLOWS = r"(?=\s*+\S)"

_TAGS = (
    # A text that was decoded together with its prompt: all is passed over up to the model's last turn.
    _marks("|>assistant", None, rf"<\|(?:im_start\|>assistant|start_header_id\|>assistant<\|\w++\|>){_MORE_FOLLOWS}"),
    _marks("<|assistant|>", None, rf"<\|assistant\|>{_MORE_FOLLOWS}"),
    _marks("\uff5cassistant", None, f"<\uff5cAssistant\uff5c>{_MORE_FOLLOWS}"),
    _marks("turn>model", None, rf"<(?:start_of_|\|)turn>model{_MORE_FOLLOWS}"),
    _marks("[/inst]", None, rf"\[/INST\]{_MORE_FOLLOWS}"),
    # The marks that models are trained to write.
    _marks("[begin final", None, r"\[BEGIN FINAL RESPONSE\]"),  # Apriel
    _marks("<|channel|>final", None, r"<\|channel\|>final[^\n]{0,40}?<\|message\|>"),  # gpt-oss
    _marks("<|channel|>", r"<\|channel\|>(?:analysis|commentary)", r"<\|channel\|>final"),
    _element("think", r"(?:\w{1,20}:)?think(?:ing)?"),  # DeepSeek, Qwen, GLM and most others; Seed has a prefix
    _marks("think]", r"\[THINK\]", r"\[/THINK\]"),  # Mistral
    _marks("think▷", "◁think▷", "◁/think▷"),  # Kimi
    _marks("channel", r"<\|channel>thought", r"<channel\|>"),  # Gemma
    _marks("_thinking|>", r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Command
    _marks("_of_thought|>", r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    _marks("<|inner_", r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    # Those that prompts ask for, and what a tool says in the model's turn.
    _element("thought", "thoughts?"),
    _element("reason", "reason(?:ing)?"),
    _element("scratchpad>", "scratchpad"),
    _element("tool_response>", "tool_response"),
)
_PHRASES = (
    _marks("s my response:", None, "Here(?: i|')s my response:"),  # Granite 3.2
    _marks("assistantfinal", None, "assistantfinal"),  # gpt-oss, decoded without its special tokens
    _marks("analysis", r"\A\s*+(?-i:analysis(?=[A-Z0-9]))", None),
    _marks("done thinking.", None, r"\.\.\.done thinking\."),  # `ollama run`
    _marks("thinking...", r"\A\s*+(?-i:Thinking)\.\.\.(?=\r?\n)", None),
)
# By its first character, what may be a tag, with the word after it. The hints of `_TAGS` are sought only in those.
_LIKE_A_TAG = {
    "<": re.compile(r"<[^<>\s]{1,32}+>\w{0,9}"),
    "[": re.compile(r"\[[/A-Za-z][A-Za-z ]{3,22}+\]"),
    "◁": re.compile(r"◁/?\w{5}▷"),
}
_FIELD = re.compile(r'(?i)"(?:reasoning|thinking|thought)\w{0,10}"\s*+:\s*+"(?:[^"\\]++|\\.)*+"?')  # of JSON output


def without_thinking(reply: str) -> str:
    tags = [tag for first, pattern in _LIKE_A_TAG.items() if first in reply for tag in pattern.findall(reply)]
    if tags:
        reply = _without(_TAGS, " ".join(tags), reply)
    reply = _without(_PHRASES, reply, reply)
    return _FIELD.sub('"thinking": ""', reply) if '"' in reply else reply


def _without(kinds: Sequence[_Marks], hints: str, text: str) -> str:
    """Only a kind whose hint is among the `hints` is sought."""
    hints = hints.lower()
    for hint, pattern in kinds:
        if hint in hints:
            text = _outside(pattern, text)
    return text


def _outside(marks: re.Pattern[str], text: str) -> str:
    said: list[str] = []
    start = 0
    is_thinking = False
    for mark in marks.finditer(text):
        is_opening = mark.lastgroup == "opening"
        if is_opening and not is_thinking:
            said.append(text[start : mark.start()])
        if not is_opening and not is_thinking:
            said.clear()
        is_thinking = is_opening
        start = mark.end()
    if not is_thinking:
        said.append(text[start:])
    return "\n".join(said)
