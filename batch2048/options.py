"""How an option is declared: once, as a field of a dataclass.

    @dataclass(frozen=True)
    class Options(Declared):
        repeat: int = option("--repeat N", "runs of each board", whole(1), default=1)

The command's flag and help, the check of what a command or a Python caller gives, and what resuming compares all come
from that line. `--help` imports the declarations, so their modules import nothing heavy.
"""

import math
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum
from functools import cache
from typing import Any, Self

from batch2048.board.rules import MAX_TILE
from batch2048.board.values.notation import parse_depth, parse_target, whole_number
from batch2048.errors import UsageError, excerpt
from batch2048.ownership import is_command

Parse = Callable[[object], object]  # takes a command's text or a caller's value, and raises ValueError with the cause


class Group(Enum):
    """The sections of `--help`, in order."""

    COMMON = "common options"
    QUESTION = "what to ask"
    SOLVERS = "solvers and their limits"
    DOCUMENTS = "the summary"
    SAVING = "long runs and folders of results"
    WORKERS = "workers"
    READING = "how to read the input"


def _switch(given: object) -> bool:
    if given not in (True, False):
        raise ValueError(f"it takes True or False, not {given!r}")
    return bool(given)


def _unchanged(value: object) -> object:
    return value


@dataclass(frozen=True)
class Option:
    usage: str  # its flags, and then the name of its value if it takes one, as in `-j --jobs N`
    meaning: str
    parse: Parse
    default: object = None
    group: Group = Group.COMMON
    repeatable: bool = False  # then `parse` gets all the values at once
    bare: object = None  # the value of the flag alone, where it may be given with one or without
    shapes_rows: bool = True  # whether saved work is void under another value; only a proven "no" may say so
    saved_name: str | None = None  # among a stopped run's settings, if not `option --flag`
    saved_value: Callable[[Any], object] = _unchanged

    @property
    def flags(self) -> list[str]:
        return [word for word in self.usage.split() if word.startswith("-")]

    @property
    def value_name(self) -> str | None:
        last = self.usage.split()[-1]
        return None if last.startswith("-") else last


def option(usage: str, meaning: str, parse: Parse = _switch, **settings: Any) -> Any:
    """A field. The `settings` are the other attributes of `Option`. Without `parse`, it is a switch."""
    if parse is _switch:
        settings.setdefault("default", False)
    if settings.get("repeatable"):
        settings.setdefault("default", parse(()))
    declared = Option(usage, meaning, parse, **settings)
    return field(default_factory=lambda: declared.default, metadata={"option": declared})


@dataclass(frozen=True)
class Declared:
    """A set of options. Its constructor takes values that are already checked, and `of` takes users' values."""

    @classmethod
    def declarations(cls) -> Mapping[str, Option]:
        return _declarations(cls)  # type: ignore[arg-type]

    @classmethod
    def of(cls, given: Mapping[str, object], **checked: Any) -> Self:
        """Takes its own options out of all that were given, by their names. None means that one was not given."""
        for name in cls.declarations():
            if given.get(name) is not None and name not in checked:
                checked[name] = cls.checked(name, given[name])
        return cls(**checked)

    @classmethod
    def checked(cls, name: str, given: object) -> Any:
        declared = cls.declarations()[name]
        if given is True and declared.bare is not None:
            return declared.bare
        try:
            return declared.parse(given)
        except ValueError as error:
            label = declared.flags[-1] if is_command.get() else name
            raise UsageError(f"{label}: {error}") from None

    def settings(self) -> dict[str, object]:
        """The options that shape rows, as a stopped run saves them."""
        settings = {}
        for name, declared in self.declarations().items():
            if declared.shapes_rows:
                value = getattr(self, name)
                saved_name = declared.saved_name or f"option {declared.flags[-1]}"
                settings[saved_name] = None if value is None else declared.saved_value(value)
        return settings


@cache
def _declarations(kind: type[Declared]) -> dict[str, Option]:
    return {each.name: each.metadata["option"] for each in fields(kind) if "option" in each.metadata}


def spelled(keyword: str, value: object = None) -> str:
    """An option as the user would write it, for a message that names the way out.

    call                                       command                 Python
    spelled("keep")                            --keep                  keep=
    spelled("log2", True)                      --log2                  log2=True
    spelled("shape", "4x4")                    --shape 4x4             shape='4x4'
    spelled("columns", {"depth": "limit"})     --column depth=limit    columns={'depth': 'limit'}
    """
    if not is_command.get():
        return f"{keyword}=" if value is None else f"{keyword}={value!r}"
    flag = "--" + keyword.replace("_", "-")
    if isinstance(value, Mapping):
        pairs = [f"{role}={name}" for role, name in value.items()]
        return " ".join(f"{flag.removesuffix('s')} {shlex.quote(pair)}" for pair in pairs)
    if value is None or value is True:
        return flag
    return f"{flag} {shlex.quote(str(value))}"


def text(given: object) -> str:
    if not isinstance(given, str):
        raise ValueError(f"it takes text, not {given!r}")
    return given


def one_of(choices: Sequence[str]) -> Callable[[object], str]:
    def parse(given: object) -> str:
        choice = str(given).lower()
        if choice not in choices:
            raise ValueError(f"{excerpt(str(given))} is not one of {', '.join(choices)}")
        return choice

    return parse


def whole(least: int, most: float = math.inf) -> Callable[[object], int]:
    def parse(given: object) -> int:
        number = whole_number(str(given))
        if number is None or not least <= number <= most:
            span = f"from {least}" if most == math.inf else f"from {least} to {most}"
            raise ValueError(f"{excerpt(str(given))} is not a whole number {span}")
        return number

    return parse


def above_zero(unit: str) -> Callable[[object], float]:
    def parse(given: object) -> float:
        try:
            number = float(str(given))
        except ValueError:
            number = math.nan
        if not number > 0:
            raise ValueError(f"{excerpt(str(given))} is not a number of {unit} above 0")
        return int(number) if number.is_integer() else number

    return parse


def depth(given: object) -> float:
    return parse_depth(str(given))


def target(given: object) -> int:
    return parse_target(str(given))


def tile(given: object) -> int:
    number = whole(1, MAX_TILE)(given)
    if number.bit_count() != 1:
        raise ValueError(f"{number} is not a power of two")
    return number


def several(parse: Parse) -> Callable[[object], tuple[object, ...]]:
    """For a repeatable option. A Python caller may give one value without a list around it."""

    def parse_all(given: object) -> tuple[object, ...]:
        is_several = isinstance(given, Iterable) and not isinstance(given, str)
        return tuple(map(parse, given)) if is_several else (parse(given),)  # type: ignore[call-overload]

    return parse_all


def names_of(roles: Sequence[str], example: str) -> Callable[[object], dict[str, str]]:
    """Takes a command's ROLE=NAME, any number of times, or a caller's dict."""

    def parse(given: object) -> dict[str, str]:
        if isinstance(given, Mapping):
            pairs = [(str(role), str(name)) for role, name in given.items()]
        elif isinstance(given, list | tuple):
            pairs = [(role, name) for role, _, name in (str(pair).partition("=") for pair in given)]
        else:
            raise ValueError(f"it takes a dict that gives names to some of {', '.join(roles)}, not {given!r}")
        names: dict[str, str] = {}
        for typed, name in pairs:
            role = typed.strip().lower()
            if role not in roles or not name:
                shown = excerpt(f"{typed}={name}" if name else typed)
                raise ValueError(f"{shown} is not ROLE=NAME, as in {example}; the roles are {', '.join(roles)}")
            if names.setdefault(role, name) != name:
                raise ValueError(f"it gives two names to one role, {role}")
        return names

    return parse
