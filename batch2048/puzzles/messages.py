"""The model's own text in what APIs and trainers store: chat messages, content blocks and whole responses.

    a conversation    [{"role": "user", ...}, {"role": "assistant", "content": ...}]    the last assistant message
    content blocks    [{"type": "thinking", ...}, {"type": "text", "text": ...}]        the blocks of text, joined
    a response        {"choices": [{"message": ...}, ...]}                              a reply for each choice
    any other list    ["...", [...]]                                                    a reply for each item

Arrow gives every record of a column the same fields, so a field that is None counts as absent.
"""

import ast
import json
import re
from collections.abc import Mapping, Sequence

Reply = str | None  # None where the model wrote no text

_ROLE_FIELDS = ("role", "from", "type", "kind", "source", "sender", "speaker")
_MODELS_ROLES = {"assistant", "model", "ai", "gpt", "bot", "chatbot", "response"}
_OTHER_ROLES = {"user", "human", "request", "system", "developer", "tool", "function", "ipython", "observation"}
_ROLES = _MODELS_ROLES | _OTHER_ROLES
_CONTENT_FIELDS = ("content", "parts", "value", "text", "message", "data")
_TYPE_FIELDS = ("type", "part_kind")
_TEXT_BLOCKS = (None, "text", "output_text")
_OTHER_BLOCKS = re.compile("think|reason|tool|function")  # as a part of the type
_BLOCK_FIELDS = ("text", "reasoningContent", "toolUse", "functionCall", "function_call")
_CHOICE_FIELDS = ("finish_reason", "finishReason", "stop_reason", "token_ids")
# Of a response or a choice, the first of these that it has leads to its replies.
_INNER_FIELDS = (
    *("choices", "candidates", "outputs", "messages", "conversations", "message", "output"),
    *("body", "response", "result", "results", "completion", "generated_text", "generation", "outputText"),
    *("content", "parts", "text"),
)

# How a text starts that spells a record, an object or a role's pair, or a list of those.
_STRUCTURE = re.compile(
    rf"""\s*+(?:\[[\[\s]*+)?(?:\{{\s*+["']|[A-Z]\w++\(\w++=|(?<=\[)\(?["'](?:{"|".join(sorted(_ROLES))})["'],)"""
)
_STRING = r"""(?:'(?:[^'\\]++|\\.)*+'?|"(?:[^"\\]++|\\.)*+"?)"""
_ITEM_AND_GAP = re.compile(rf"""({_STRING}|[}})\]]|None)(\s++(?=["'{{\[\w]))?""", re.DOTALL)
_STRING_OR_ENUM = re.compile(rf"({_STRING})|<[\w.]++: [^<>]*+>", re.DOTALL)
_FIRST_ROLE = re.compile(r"""\s*+\[[\[\s]*+\{\s*+["']role["']""")


def replies_in(given: object, labels: Sequence[str] = ()) -> list[Reply]:
    """At least one. A text that spells messages is read as those, and any other is one reply.

    A record with an `answer`, or with one of the `labels`, is the model's own structured output.
    """
    try:
        value = _plain(_structure_in(given))
        if isinstance(value, str) and _FIRST_ROLE.match(value):  # messages that were cut off: its text holds the prompt
            return [None]
        if not _is_from_an_api(value, labels):
            if isinstance(given, str) and not given.startswith("{'"):
                return [given]
            if isinstance(value, dict):
                return [_as_json(value)]
        return _replies(value) or [None]
    except RecursionError:
        return [None]


def decoded(text: str) -> object:
    """What a text spells in JSON or as Python prints it, or else the text."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        if text.lstrip("[ \r\n").startswith('{"'):  # Python would warn of its escapes
            return text
    without_enums = _STRING_OR_ENUM.sub(lambda found: found[1] or "None", text.strip())
    # NumPy prints no commas, and Python would join two strings without one.
    with_commas = _ITEM_AND_GAP.sub(lambda item: item[1] + "," if item[2] else item[0], without_enums)
    try:
        return _value_of(ast.parse(with_commas, mode="eval").body)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return text


def _value_of(node: ast.expr) -> object:
    """As `ast.literal_eval`, but `array([...])` is its list, and `Message(role=...)` its fields. Nothing is run."""
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Call(args=[ast.List(items)]):
            return [_value_of(item) for item in items]
        case ast.Dict(keys, values):
            return {_value_of(key): _value_of(value) for key, value in zip(keys, values) if key}
        case ast.Call(keywords=fields):
            return {field.arg: _value_of(field.value) for field in fields}
        case ast.Name("nan" | "object"):
            return None
    return ast.literal_eval(node)


def _structure_in(given: object) -> object:
    return decoded(given) if isinstance(given, str) and _STRUCTURE.match(given) else given


def _is_from_an_api(value: object, labels: Sequence[str] = ()) -> bool:
    if _role(value):
        return True
    if isinstance(value, list):
        return any(_is_from_an_api(_plain(item), labels) for item in value)
    if not isinstance(value, dict):
        return False
    if "prompt" in value:  # a log's record, whose `answer` is the right one
        return True
    if {name.lower() for name in value} & {"answer", "final_answer", *map(str.lower, labels)}:
        return False
    return _is_block(value) or any(name in value for name in _INNER_FIELDS)


def _replies(given: object) -> list[Reply]:
    value = _plain(given)
    if isinstance(value, dict):
        return _replies_in_record(value)
    if not isinstance(value, list):
        return [str(value) if isinstance(value, str | int | float) else None]
    items = list(map(_item, value))
    if any(map(_role, items)):
        return [_last_said(items)]
    if any(map(_is_block, items)):
        return [_text_of_blocks(items)]
    return [reply for item in items for reply in _replies(item)]


def _item(given: object) -> object:
    """Of a list. Each message may have been stored as a text of its own."""
    value = _plain(_structure_in(given))
    return given if isinstance(given, str) and not _is_from_an_api(value) else value


def _replies_in_record(record: dict[str, object]) -> list[Reply]:
    if _role(record):
        return [_last_said([record])]
    if not _is_from_an_api(record):
        return [_as_json(record)]
    if _is_block(record):
        return [_text_of_blocks([record])]
    return _replies(_first_of(_INNER_FIELDS, record))


def _first_of(names: Sequence[str], record: dict[str, object]) -> object:
    return next((record[name] for name in names if name in record), None)


def _as_json(record: dict[str, object]) -> str:
    return json.dumps(record, ensure_ascii=False, default=str, skipkeys=True)


def _last_said(messages: Sequence[object]) -> Reply:
    """An earlier message never stands in for a last one that has no text, such as a call of a tool."""
    for message in reversed(messages):
        if _role(message) not in _MODELS_ROLES:
            continue
        if isinstance(message, list):
            return _text_of_content(message[1])
        assert isinstance(message, dict)
        if message.get("channel") in ("analysis", "commentary"):
            return None
        return _text_of_content(_first_of(_CONTENT_FIELDS, message))
    return None


def _text_of_content(given: object) -> Reply:
    # An Arrow column has one type, so blocks beside plain texts are stored as text.
    content = _plain(_structure_in(given))
    if isinstance(content, list) and _is_from_an_api(content):
        return _text_of_blocks([_plain(block) for block in content])
    if isinstance(given, str):
        return given
    return "\n".join(filter(None, _replies(content))) or None


def _text_of_blocks(blocks: Sequence[object]) -> Reply:
    texts = []
    for block in blocks:
        if isinstance(block, str):
            texts.append(block)
        elif isinstance(block, dict) and _first_of(_TYPE_FIELDS, block) in _TEXT_BLOCKS and not block.get("thought"):
            text = _first_of(("text", "content"), block) or ""
            texts.append(str(text.get("value", "") if isinstance(text, Mapping) else text))
    return "\n".join(filter(None, texts)) or None


def _role(message: object) -> str | None:
    """None for what is no chat message. One may also be a pair of its role and its content."""
    names: list[object] = []
    if isinstance(message, dict):
        names = [message.get(field) for field in _ROLE_FIELDS]
    elif isinstance(message, list) and len(message) == 2:
        names = message[:1]
    return next((name.lower() for name in names if isinstance(name, str) and name.lower() in _ROLES), None)


def _is_block(item: object) -> bool:
    if not isinstance(item, dict) or any(name in item for name in _CHOICE_FIELDS):
        return False
    kind = _first_of(_TYPE_FIELDS, item)
    if kind is not None:
        return kind in _TEXT_BLOCKS or bool(_OTHER_BLOCKS.search(str(kind)))
    if "index" in item or "output" in item:  # a choice, or a whole response
        return False
    return any(name in item for name in _BLOCK_FIELDS)


def _plain(value: object) -> object:
    """A dict or a list for what stands for one, such as the objects of an API's client and the arrays of pandas."""
    if isinstance(value, str):
        return value
    for method in ("model_dump", "tolist"):
        if hasattr(type(value), method):
            value = getattr(value, method)()
    if not isinstance(value, Mapping | Sequence) and hasattr(value, "__dict__"):
        value = vars(value)
    if isinstance(value, Mapping) and "lc" in value:  # how LangChain stores an object
        value = value.get("kwargs")
    if isinstance(value, Mapping):
        return {str(name): part for name, part in value.items() if part is not None}
    return list(value) if isinstance(value, tuple) else value
