"""What a command has to tell, in no particular format. Each module beside this one writes one format.

All text in here is raw, users' text included: making it safe is the job of each format.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Generic, Literal, TypeVar

import pandas as pd

from batch2048.boards import Array

Content = TypeVar("Content")
Only = Literal["page", "text"] | None  # for a part that is not shown everywhere


@dataclass(frozen=True)
class Part(Generic[Content]):
    title: str
    content: Content  # a part with none is left out
    _: KW_ONLY
    note: str = ""
    only: Only = None


@dataclass(frozen=True)
class Table(Part[Sequence[Sequence[str]]]):
    header: Sequence[str]

    def capped(self, most: int) -> "Table":
        if len(self.content) <= most:
            return self
        note = f"{len(self.content) - most:,} more rows are left out. {self.note}"
        return replace(self, content=self.content[:most], note=note.strip())


class Lines(Part[Sequence[str]]):
    """Sentences, or the items of a list."""


@dataclass(frozen=True)
class Case:
    """A board that deserves a look."""

    id: str
    depth: str
    board: str  # as in a result file
    story: str
    detail: str = ""  # lines, such as a traceback
    more: Sequence[str] = ()  # the stories of others that failed on it

    @property
    def first_line(self) -> str:
        name = f"{self.id} (depth {self.depth})" if self.depth else self.id
        return f"{name}: {self.story}"


@dataclass(frozen=True)
class Cases(Part[Sequence[Case]]):
    spell_boards: bool = False  # the page draws them in any case


@dataclass(frozen=True)
class Chart(Part[Content]):
    x_label: str
    y_label: str
    only: Only = field(default="page", kw_only=True)


class Bars(Chart[pd.DataFrame]):
    """A row for each place on the x axis, and a column for each colour."""


class Steps(Chart[Mapping[str, pd.Series]]):
    """For each colour, counts that rise from 0 over a logarithmic axis of seconds."""


class Ranges(Chart[Mapping[str, pd.DataFrame]]):
    """For each colour, a row for each place on the y axis: a percentage, and the low and high end of its interval."""


@dataclass(frozen=True)
class Scatter(Chart[Array]):
    """Pairs of seconds, logarithmic both ways, with the line where x and y are equal."""

    colour: int = 0


@dataclass(frozen=True)
class Document:
    headline: str
    parts: Sequence[Part]
    data: Mapping[str, Any] = field(default_factory=dict)  # for the JSON
    frames: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # for `batch2048.report`

    def parts_for(self, medium: Only) -> list[Part]:
        return [part for part in self.parts if len(part.content) and part.only in (None, medium)]
