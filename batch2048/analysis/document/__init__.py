"""What a command has to tell, in no particular format. Each module beside this one writes one format.

All text in here is raw, users' text included: making it safe is the job of each format.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from batch2048.boards import Array

Frame = Any  # a pandas DataFrame or Series
Only = Literal["page", "text"] | None  # for a part that is not shown everywhere


@dataclass(frozen=True)
class Table:
    title: str
    cells: Frame  # text, with no index to show
    note: str = ""
    only: Only = None

    def capped(self, most: int) -> "Table":
        if len(self.cells) <= most:
            return self
        note = f"{len(self.cells) - most:,} more rows are left out. {self.note}".strip()
        return Table(self.title, self.cells.head(most), note, self.only)


@dataclass(frozen=True)
class Lines:
    """Sentences, or the items of a list."""

    title: str
    lines: Sequence[str]
    only: Only = None


@dataclass(frozen=True)
class Case:
    """A board that deserves a look."""

    id: str
    depth: str
    board: str  # as in a result file
    story: str
    detail: str = ""  # lines, such as a traceback

    @property
    def name(self) -> str:
        return f"{self.id} (depth {self.depth})" if self.depth else self.id


@dataclass(frozen=True)
class Cases:
    title: str
    cases: Sequence[Case]
    spell_boards: bool = False  # the page draws them in any case
    only: Only = None


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str


@dataclass(frozen=True)
class Bars(Chart):
    heights: Frame  # numbers: a row for each place on the x axis, and a column for each colour


@dataclass(frozen=True)
class Steps(Chart):
    """Counts that rise from 0, over a logarithmic axis of seconds."""

    counts: Mapping[str, Frame]


@dataclass(frozen=True)
class Scatter(Chart):
    """Seconds against seconds, logarithmic both ways, with the line where x and y are equal."""

    points: Array  # (count, 2)
    colour: int


Part = Table | Lines | Cases | Chart


@dataclass(frozen=True)
class Document:
    headline: str
    parts: Sequence[Part]  # empty ones are left out, and only the page has charts
    data: Mapping[str, Any] = field(default_factory=dict)  # for programs

    def page_parts(self) -> list[Part]:
        return [part for part in self.parts if _length(part) and (isinstance(part, Chart) or part.only != "text")]

    def text_parts(self) -> list[Table | Lines | Cases]:
        return [part for part in self.parts if not isinstance(part, Chart) and _length(part) and part.only != "page"]


def _length(part: Part) -> int:
    match part:
        case Table(cells=items) | Lines(lines=items) | Cases(cases=items) | Bars(heights=items) | Scatter(points=items):
            return len(items)
        case Steps(counts=counts):
            return sum(map(len, counts.values()))
    raise TypeError(part)
