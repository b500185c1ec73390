"""A cell that holds a list: several samples for one board, or else the steps of one answer."""

import re
from collections.abc import Sequence
from typing import cast

import pyarrow as pa

from batch2048.board.values.python_objects import text_of
from batch2048.inputs.sheet import Sheet
from batch2048.puzzles.messages import Reply, decoded, replies_in
from batch2048.puzzles.written_moves import read_moves

# Python spells a list with single quotes. In double ones, `["L", "U"]` is more likely one reply than two.
_SPELLED_LIST = re.compile(
    r"""(?i)(?!\[(\s*"(left|right|up|down|[lrud←→↑↓])",?)*\s*\]$)\[[\[\s]*(["']|None|null|array\()"""
)


def samples_in(sheet: Sheet, name: str, labels: Sequence[str]) -> list[list[Reply]]:
    """At least one for each record."""
    texts = sheet.named(name).to_pylist()
    samples = []
    for text, is_list in zip(texts, _are_lists(sheet, name, texts)):
        replies = replies_in(_list_in(text) if text and is_list else text, labels)
        samples.append(list(map(text_of, replies)))  # an escape may have spelled half a character
    return samples


def holds_samples(text: str) -> bool:
    """Whether it is a list of several sequences of moves, of which one is more than a step."""
    items = decoded(text)
    while isinstance(items, list) and len(items) == 1:
        [items] = items
    if not isinstance(items, list) or any(isinstance(item, dict) for item in items):
        return False
    return any(_count_moves(item) > 1 for item in items)


def _are_lists(sheet: Sheet, name: str, texts: list[str | None]) -> Sequence[object]:
    """Lists come as text, like any cell. Only JSON and Arrow can tell them from text that looks like one."""
    indexes = sheet.find(name)
    if indexes and sheet.keys and sheet.block.layout.unit != "item":
        keys = [sheet.names[index] for index in indexes]
        records = cast(list[dict[str, bytes]], sheet.keys)
        return [any(bytes(record.get(key, b""))[:1] == b"[" for key in keys) for record in records]
    if indexes and pa.types.is_nested(sheet.column(indexes[0]).type):
        return [True] * len(sheet)
    return [text and _SPELLED_LIST.match(text) for text in texts]


def _list_in(text: str) -> object:
    """In `[["L", "U"], ["R"]]`, each inner list is the steps of one sample."""
    items = decoded(text)
    if isinstance(items, list) and len(items) > 1 and all(map(_are_steps, items)):
        return [", ".join(steps) or "[]" for steps in items]
    return items


def _are_steps(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, str) and _count_moves(item) == 1 for item in items)


def _count_moves(written: object) -> int:
    try:
        return len(read_moves(cast(str, written)))
    except ValueError:
        return 0
