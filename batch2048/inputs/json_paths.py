"""Records that lie at a path inside a JSON document, or inside each line of JSON Lines."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Raw

from batch2048.errors import excerpt
from batch2048.inputs.block import Record
from batch2048.inputs.json_columns import Opened, dig, opened
from batch2048.inputs.layout.columns import named_board
from batch2048.inputs.layout.reading import Reading

_EVERY_ITEM = re.compile(r"(?:^|\.)\*(?=\.|$)")
_LIST_OF_RECORDS = re.compile(rb'\[\s*([{"]|\[\s*\[|\[([^][,]*,){8})')  # unlike the rows of one small board
_LIST_OF_OBJECTS = re.compile(rb"\[\s*{")
_ENOUGH_TO_FIND = 1000  # bytes of a value


def lists_at(path: str, top: Opened, document: str, line: int) -> Iterator[list[Record]]:
    """The records of each list that the path leads to. `top` is the decoded document, which starts on that line."""
    data = document.encode()
    has_lines = b"\n" in data.rstrip()
    position = 0

    def line_of(value: Raw) -> int:
        """Values are asked for in their order."""
        nonlocal position, line
        found = data.find(memoryview(value)[:_ENOUGH_TO_FIND], position) if has_lines else -1
        if found >= 0:
            line += data.count(b"\n", position, found)
            position = found + 1
        return line

    for found in _values_at(_EVERY_ITEM.split(path), top):
        inside = opened(found)
        if isinstance(found, Raw) and isinstance(inside, list):
            line_of(found)
            yield [Record(line_of(item), bytes(item).decode()) for item in inside]
        elif isinstance(found, Raw) and isinstance(inside, dict) and "*" in path:
            yield [Record(line_of(found), bytes(found).decode())]
        else:
            yield [Record(line, "", f"there is no list at {excerpt(path)}")]


def likely_path(top: Opened, reading: Reading) -> str:
    """That of the largest list, if it may hold records. Where its items hold such lists and no boards, of those."""
    if isinstance(top, list):
        inner = _path_inside(top, reading)
        return f"*.{inner}" if inner else ""
    keys = []
    inside: object = top
    while isinstance(inside, dict) and inside:
        key, value = max(inside.items(), key=lambda item: len(item[1]))
        keys.append(key)
        inside = opened(value)
        if isinstance(inside, list) and _LIST_OF_RECORDS.match(value):
            inner = _path_inside(inside, reading)
            return ".".join([*keys, "*", inner] if inner else keys)
    return ""


def path_to_objects(record: object, reading: Reading) -> str:
    """Of a record that has no board itself: the key of a list of objects that it holds, or nothing."""
    if not isinstance(record, dict) or reading.anchor != "board" or has_a_board(record, reading):
        return ""
    return next((key for key, value in record.items() if _LIST_OF_OBJECTS.match(value)), "")


def has_a_board(record: dict[str, Raw], reading: Reading) -> bool:
    return bool(named_board(list(record), reading)) or dig(record, reading.board or "board") is not None


def _path_inside(items: list[Raw], reading: Reading) -> str:
    return path_to_objects(opened(items[0]), reading) if items else ""


def _values_at(paths: Sequence[str], value: object) -> Iterator[object]:
    """Between two of the `paths`, every item is taken. None stands for what is missing."""
    found = dig(value, paths[0].removeprefix("."))
    if len(paths) == 1:
        yield found
    elif isinstance(inside := opened(found), list | dict):
        for item in inside.values() if isinstance(inside, dict) else inside:
            yield from _values_at(paths[1:], item)
    else:
        yield None
