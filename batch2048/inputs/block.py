"""What every reader yields: some records of one input, unparsed, as plain data that can go to any process."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from batch2048.boards import Array
from batch2048.values.reading import Reading

if TYPE_CHECKING:
    from batch2048.inputs.sheet import Sheet

Item = TypeVar("Item")

TOO_LONG = "the record is longer than the limit of 1 MB"
BLOCK_BYTES = 2**21


@dataclass
class Block:
    places: Array  # line numbers, or texts that replace file and line in messages
    faults: dict[int, str]  # rows that are known to be no board
    unit: str = field(default="line", kw_only=True)
    origin: str = field(default="", kw_only=True)
    first: int = field(default=0, kw_only=True)  # how many records of its input come before it

    def __len__(self) -> int:
        return len(self.places)

    def place(self, row: int) -> str:
        place = self.places[row]
        return place if isinstance(place, str) else f"{self.origin}, {self.unit} {place}"

    def sheet(self, reading: Reading) -> "Sheet":
        raise NotImplementedError


def most_rows(block_bytes: int) -> int:
    """Short records are limited by their count: beside one large board, each takes that board's room."""
    return max(block_bytes // 32, 1024)


def in_batches(items: Iterable[Item], weigh: Callable[[Item], int], block_bytes: int) -> Iterator[list[Item]]:
    """For a reader that goes record by record."""
    batch, weight, most = list[Item](), 0, most_rows(block_bytes)
    for item in items:
        batch.append(item)
        weight += weigh(item)
        if weight >= block_bytes or len(batch) == most:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
