"""The options that only `grade` has."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from batch2048.board.values.names import ANSWER_ROLES, RESULT_FORMATS
from batch2048.errors import excerpt
from batch2048.options import Declared, Group, names_of, one_of, option, several, text, whole

PassAt = int | str | Iterable[int] | None  # as the Python API takes it

_reading_option = partial(option, group=Group.READING)


def _label(given: object) -> str:
    """It may be given as the replies write it: <move>, or Move:."""
    label = text(given).strip().strip("<>:").strip()
    if not label:
        raise ValueError(f"{excerpt(str(given))} is no name, such as move")
    return label


def _draws(given: object) -> tuple[object, ...]:
    draws = several(whole(1))(given.split(",") if isinstance(given, str) else given)
    if not draws:
        raise ValueError("it takes whole numbers from 1, as in 1,5")
    return tuple(dict.fromkeys(draws))


@dataclass(frozen=True)
class GradeOptions(Declared):
    extract: bool = option("--extract", "moves holds a model's whole reply, its chat messages, or a list of replies")
    answer_label: tuple[str, ...] = option(
        "--answer-label NAME",
        "in a reply, <NAME>...</NAME> and NAME: also mark the answer; implies --extract; repeatable",
        several(_label),
        repeatable=True,
    )
    model: str | None = option(
        "--model COLUMN",
        "grade each value of that column or path of ANSWERS on all boards, and compare them (default: model)",
        text,
    )
    pass_at: Sequence[int] = option(
        "--pass-at K[,K...]", "the chance that one of K samples for a board is right (default: 1)", _draws, default=()
    )
    by: Sequence[str] = option(
        "--by COLUMN",
        "the accuracy for each value of a column of either file, or of length, size or depth; repeatable",
        several(str),
        repeatable=True,
    )
    answer_format: str | None = _reading_option(
        "--answer-format FORMAT",
        f"{', '.join(RESULT_FORMATS)} (default: by the extension of ANSWERS)",
        one_of(RESULT_FORMATS),
    )
    answer_encoding: str | None = _reading_option(
        "--answer-encoding NAME", "of ANSWERS, where it is not that of BOARDS", text
    )
    answer_records: str | None = _reading_option(
        "--answer-records PATH", "in JSON, the answers are the list at that path", text
    )
    answer_columns: Mapping[str, str] = _reading_option(
        "--answer-column ROLE=NAME",
        "that column of ANSWERS is the id, moves or max_tile; in JSON, NAME may be a path; repeatable",
        names_of(ANSWER_ROLES, "moves=reply"),
        repeatable=True,
    )

    @property
    def has_replies(self) -> bool:
        return self.extract or bool(self.answer_label)
