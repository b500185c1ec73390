"""What the user says about an input that it can't say itself."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from batch2048.board.values.names import HEX_ORDERS, INPUT_FORMATS, ROLES
from batch2048.board.values.notation import Shape, parse_shape, plain_name
from batch2048.errors import UserError

# As the Python API takes them.
BoardsLike = str | os.PathLike[str] | Iterable[Any]
ShapeLike = str | tuple[int, int] | None


@dataclass
class Reading:
    format: str | None = None
    encoding: str | None = None
    log2: bool = False
    board_columns: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # role: the input's name for it
    shape: Shape = None
    hex: str | None = None
    anchor: str = "board"  # the role that every header names; a file of answers has only an id
    keep: Sequence[str] | None = None  # the other columns that are wanted; None for all
    records: str | None = None  # the path of their list in a JSON document

    def __post_init__(self) -> None:
        for name, value, choices in (("format", self.format, INPUT_FORMATS), ("hex", self.hex, HEX_ORDERS)):
            if value not in (None, *choices):
                raise UserError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        if not isinstance(self.records, str | None):
            raise UserError(f"records is a path, such as 'run.steps', not {self.records!r}")
        if not isinstance(self.board_columns, str | None):
            raise UserError(f"board_columns is text, such as 'grid' or '1:16', not {self.board_columns!r}")
        if not isinstance(self.columns, Mapping) or not set(self.columns) <= set(ROLES):
            raise UserError(f"columns gives a name to some of {', '.join(ROLES)}; {self.columns!r} does not")
        if self.board_columns is not None and "board" in self.columns:
            raise UserError("--board-columns and --column board= both say where the board is; give one")
        self.columns = {role: str(name) for role, name in self.columns.items()}
        self.shape = parse_shape(self.shape)

    def name_of(self, role: str) -> str:
        return self.columns.get(role, role)

    @property
    def board(self) -> str | None:
        """Where the board is, if the user said so."""
        if self.anchor != "board":
            return self.name_of(self.anchor)
        return self.columns.get("board", self.board_columns)

    @cached_property
    def asked_for(self) -> set[str]:
        """The plain names of the columns that are looked for."""
        names = [*(self.keep or ()), *self.columns.values(), *(path.partition(".")[0] for path in self.paths)]
        return {*map(plain_name, [*names, self.board or "board"]), "id", "depth", "expected"}

    @property
    def paths(self) -> list[str]:
        """The names that may lead into a nested record, as `final.cells` does."""
        return [name for name in (*self.columns.values(), self.board_columns) if name and "." in name]

    @property
    def records_option(self) -> str:
        return "--records" if self.anchor == "board" else "--answer-records"

    @property
    def exact_shape(self) -> tuple[int, int] | None:
        return self.shape if isinstance(self.shape, tuple) else None
