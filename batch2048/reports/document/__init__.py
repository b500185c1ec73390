"""What a command has to tell, in no particular format. Each module beside this one writes one format.

All text in here is raw, users' text included: making it safe is the job of each format.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import pandas as pd

from batch2048.board.boards import Array
from batch2048.reports.document.wording import short

Content = TypeVar("Content")
Only = Literal["page", "text"] | None  # for a part that is not shown everywhere

_DETAILED_UP_TO = 3  # cases in a list
_MOST_BARS = 44


@dataclass
class Part(Generic[Content]):
    title: str
    content: Content  # a part with none is left out
    _: KW_ONLY
    note: str = ""
    only: Only = None


class Lines(Part[Sequence[str]]):
    """Sentences, or the items of a list."""

    def items(self) -> Iterator[Sequence[str]]:
        """For the formats that are text: the lines of each item."""
        return ([line] for line in self.content)


@dataclass
class Table(Part[Sequence[Sequence[str]]]):
    header: Sequence[str]
    prose: Collection[int] = field(default=(), kw_only=True)  # the columns that are set to the left

    def capped(self, most: int) -> "Table":
        if len(self.content) > most:
            self.note += f" {len(self.content) - most:,} more rows are left out."
            self.content = self.content[:most]
        return self


class Case(NamedTuple):
    """A board that deserves a look."""

    id: str
    depth: str | None
    board: str | None  # as in a result file
    stories: list[str]  # what happened on it, and to whom
    detail: Sequence[str] = ()  # such as a traceback
    gist: str = ""  # for a line that the case is folded into


@dataclass
class Cases(Part[Sequence[Case]]):
    spell_boards: bool = False  # the page draws them in any case
    folded: bool = True  # on the page

    def items(self) -> Iterator[Sequence[str]]:
        for name, depth, board, (story, *below), detail, _ in self.content:
            if self.spell_boards and board:
                below.append(short(board, 200))
            if len(self.content) <= _DETAILED_UP_TO:
                below += detail
            at_depth = f" (depth {depth})" if depth else ""
            yield [f"{short(name, 80)}{at_depth}: {story}", *below]


@dataclass
class Roster(Table):
    """On the page, a row with a case unfolds."""

    cases: Sequence[Case | None]

    @classmethod
    def of(cls, table: Table, cases: Sequence[Case | None], note: str = "") -> "Roster":
        return cls(table.title, table.content, table.header, cases, prose=table.prose, note=note)


@dataclass
class Chart(Part[Content]):
    x_label: str
    y_label: str
    only: Only = field(default="page", kw_only=True)


@dataclass
class Bars(Chart[pd.DataFrame]):
    """A row for each place on the x axis, and a column for each colour."""

    margins: Array | None = None  # for each colour, how far the intervals reach below the bars, and how far above

    def __post_init__(self) -> None:
        if len(self.content) > _MOST_BARS:
            self.content = pd.DataFrame()  # so the chart is left out


class Stacks(Bars):
    """The colours lie on top of each other, and stand for values that rise."""


class Timeline(Chart[pd.DataFrame]):
    """A row for each place on the x axis: its `seconds`, their interval from `low` to `high`, and a `mark`."""


class Steps(Chart[pd.DataFrame]):
    """A row for each time, in seconds, and for each colour a column of counts that rise."""


class Scatter(Chart[Array]):
    """Pairs of seconds, logarithmic both ways, with the line where x and y are equal."""


class Document(NamedTuple):
    headline: str
    parts: Sequence[Part]
    data: Mapping[str, Any] = {}  # for the JSON
    frames: Mapping[str, pd.DataFrame] = {}  # for `batch2048.report`

    def parts_for(self, medium: Only) -> list[Part]:
        return [part for part in self.parts if len(part.content) and part.only in (None, medium)]
