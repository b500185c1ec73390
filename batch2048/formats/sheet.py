"""What every reader yields: some records of one input, as columns of text."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from batch2048.boards import Array
from batch2048.errors import UserError
from batch2048.formats.names import INPUT_FORMATS

Column = Sequence[str | None]
Item = TypeVar("Item")

MAX_RECORD = 2**20
TOO_LONG = "the record is longer than the limit of 1 MB"
SHEET_ROWS = 8192
SHEET_TEXT = 2**22


@dataclass(frozen=True)
class Reading:
    """What the user said about the input that it can't say itself."""

    format: str | None = None
    encoding: str | None = None
    log2: bool = False
    board_columns: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *INPUT_FORMATS):
            raise UserError(f"format must be one of {', '.join(INPUT_FORMATS)}, not {self.format!r}")
        if not isinstance(self.board_columns, str | None):
            raise UserError(f"board_columns is text, such as 'grid' or '1:16', not {self.board_columns!r}")


@dataclass
class Sheet:
    places: Sequence[int | str]  # line numbers, or a text that replaces file and line in messages
    names: Sequence[str]
    column: Callable[[int], Column]  # by position in `names`
    faults: dict[int, str] = field(default_factory=dict)  # rows that are known to be no board
    boards: Column | None = None  # if they are not simply the column `board`
    sizes: Sequence[int] | None = None  # what the layout says that the boards' sizes are
    cells: Array | None = None  # codes, if the boards need no parsing
    fields: Sequence[Mapping[str, object]] = ()  # where each record names its own
    escaped: bool = False  # whether a result file in this format protects its text from spreadsheets
    unit: str = "line"
    more_names_may_come: bool = False  # in later sheets of such records

    @classmethod
    def of(cls, places: Sequence[int | str], columns: dict[str, Column], faults: dict[int, str]) -> "Sheet":
        return cls(places, list(columns), list(columns.values()).__getitem__, faults)

    def __len__(self) -> int:
        return len(self.places)

    def place(self, origin: str, row: int) -> str:
        place = self.places[row]
        return place if isinstance(place, str) else f"{origin}, {self.unit} {place}"

    def find(self, name: str) -> list[int]:
        """The columns of that name, in any letter case and spacing."""
        return [index for index, own in enumerate(self.names) if plain_name(own) == plain_name(name)]

    def named(self, name: str, exact_first: bool = False) -> Column | None:
        """Where several columns have the name, a record may fill only one, or all alike."""
        indexes = self.find(name)
        if exact_first and name in self.names:
            indexes = [index for index in indexes if self.names[index] == name]
        if len(indexes) < 2:
            return self.column(indexes[0]) if indexes else None
        merged = []
        for row, values in enumerate(zip(*map(self.column, indexes))):
            given = list(dict.fromkeys(filter(None, values)))
            merged.append(given[0] if given else None)
            if len(given) > 1:
                self.faults.setdefault(row, f"two columns are named {name}, and they differ")
        return merged


def plain_name(name: str) -> str:
    return "_".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold().split())


def is_full(count: int, characters: int) -> bool:
    return count >= SHEET_ROWS or characters > SHEET_TEXT


def in_batches(items: Iterable[Item], weigh: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Lists small enough for a sheet, by count and by characters."""
    remaining, batch, weight = iter(items), list[Item](), 0
    while some := list(islice(remaining, 32)):
        batch += some
        weight += sum(map(weigh, some))
        if is_full(len(batch), weight):
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
