"""What the user says about an input that it can't say itself."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from batch2048.board.values.names import HEX_ORDERS, INPUT_FORMATS, ROLES
from batch2048.board.values.notation import Shape, parse_shape, plain_name
from batch2048.errors import UserError
from batch2048.options import Declared, Group, names_of, one_of, option, spelled, text

# As the Python API takes them.
BoardsLike = str | os.PathLike[str] | Iterable[object]
ShapeLike = str | tuple[int, int] | None


_option = partial(option, group=Group.READING)


@dataclass(frozen=True)
class Reading(Declared):
    format: str | None = _option(
        "--format FORMAT", f"{', '.join(INPUT_FORMATS)} (default: by the extension)", one_of(INPUT_FORMATS)
    )
    encoding: str | None = _option("--encoding NAME", "the text's encoding, such as cp949 (default: utf-8)", text)
    log2: bool = _option("--log2", "the numbers are exponents: 3 means 8, and 0 is empty")
    tiles: bool = _option("--tiles", "the numbers are tiles, though they look like exponents", shapes_rows=False)
    board_columns: str | None = _option(
        "--board-columns NAME|FIRST:LAST", "where the board is, by name or by position from 1", text
    )
    columns: Mapping[str, str] = _option(
        "--column ROLE=NAME",
        f"that input column is the {' or '.join(ROLES)}; in JSON, NAME may be a path; repeatable",
        names_of(ROLES, "id=game"),
        repeatable=True,
    )
    shape: Shape = _option(
        "--shape RxC|any", "every board has R rows of C cells; any allows all rectangles", parse_shape
    )
    hex: str | None = _option(
        "--hex forward|reverse", "a board is a hex digit to a cell, from the top left or towards it", one_of(HEX_ORDERS)
    )
    records: str | None = _option(
        "--records PATH", "in JSON, the records are the list at that path, such as run.steps", text
    )
    anchor: str = "board"  # the role that every header names; a file of answers has only an id
    keep: Sequence[str] | None = None  # the other columns that are wanted; None for all
    keep_all: bool = False  # whether all those go into the results

    def __post_init__(self) -> None:
        if self.board_columns is not None and "board" in self.columns:
            both = f"{spelled('board_columns')} and {spelled('columns', {'board': self.columns['board']})}"
            raise UserError(f"{both} both say where the board is; give one")
        if self.tiles and (self.log2 or self.hex):
            other = spelled("log2", True) if self.log2 else spelled("hex", self.hex)
            raise UserError(f"{spelled('tiles', True)} and {other} contradict each other; give one")

    def name_of(self, role: str) -> str:
        return self.columns.get(role, role)

    @property
    def board(self) -> str | None:
        """Where the board is, if the user said so."""
        if self.anchor != "board":
            return self.name_of(self.anchor)
        return self.columns.get("board", self.board_columns)

    @cached_property
    def with_a_role(self) -> set[str]:
        """The plain names of the columns that a role looks for."""
        names = [self.board or "board", *map(self.name_of, ("id", "depth", "expected")), *self.columns.values()]
        return set(map(plain_name, [*names, *self.paths]))

    @cached_property
    def kept(self) -> set[str]:
        return set(map(plain_name, self.keep or ()))

    @cached_property
    def asked_for(self) -> set[str]:
        """Both, and the ones that a path leads into."""
        outer = (plain_name(path.partition(".")[0]) for path in self.paths)
        return {*self.with_a_role, *self.kept, *outer, "id", "depth", "expected"}

    @property
    def paths(self) -> list[str]:
        """The names that may lead into a nested record, as `final.cells` does."""
        names = (*self.columns.values(), self.board_columns, self.depth_beside_board)
        return [name for name in names if name and "." in name]

    @property
    def depth_beside_board(self) -> str | None:
        """If the board is at `doc.board`, a `doc.depth` is looked for, since it is most likely meant."""
        outer = (self.board or "").rpartition(".")[0]
        return f"{outer}.depth" if outer and self.anchor == "board" and "depth" not in self.columns else None

    def spelled_records(self, path: str | None = None) -> str:
        return spelled("records" if self.anchor == "board" else "answer_records", path)

    @property
    def exact_shape(self) -> tuple[int, int] | None:
        return self.shape if isinstance(self.shape, tuple) else None
