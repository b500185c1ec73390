"""Many texts in one buffer, which is how compiled code reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import entry_point


@dataclass(frozen=True)
class Texts:
    data: bytes  # UTF-8
    starts: Array  # int32, in rising order
    ends: Array

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Texts":
        encoded = [text.encode(errors="backslashreplace") for text in texts]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
        return cls(b"".join(encoded), offsets[:-1], offsets[1:])

    @classmethod
    def from_arrow(cls, array: Any) -> "Texts":
        """A null is an empty text."""
        _, offsets, data = (array := array.fill_null("")).buffers()
        offsets = np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset)
        return cls(bytes(data or b""), offsets[:-1], offsets[1:])

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, row: int) -> str:
        return self.data[self.starts[row] : self.ends[row]].decode()

    def __iter__(self) -> Iterator[str]:
        return map(bytes.decode, self.as_bytes())

    def as_bytes(self) -> list[bytes]:
        data = self.data
        return [data[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist())]

    def take(self, rows: Array | slice) -> "Texts":
        return Texts(self.data, self.starts[rows], self.ends[rows])

    def trimmed(self) -> "Texts":
        """Without the data after the last text, if that is much."""
        end = self.ends[-1]
        return self if 8 * end > 7 * len(self.data) else Texts(self.data[:end], self.starts, self.ends)

    def bytes_at(self, offset: int = 0) -> Array:
        """Each text's byte at that place, or 0 if it is shorter."""
        places = self.starts + offset
        return np.frombuffer(self.data or b"\0", np.uint8).take(places, mode="clip") * (places < self.ends)

    def digit_counts(self) -> Array:
        counts = np.zeros(len(self), np.int64)
        if len(self):
            _count_digits(
                np.frombuffer(self.data, np.uint8), self.starts.astype(np.int64), self.ends.astype(np.int64), counts
            )
        return counts

    def to_arrow(self) -> Any:
        import pyarrow as pa  # `judge` starts without it

        bounds = np.stack([self.starts, self.ends], axis=1).ravel()
        with_gaps = pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(self.data))
        return with_gaps.take(np.arange(0, len(bounds), 2))


@entry_point
def _count_digits(data: Array, starts: Array, ends: Array, counts: Array) -> None:
    for index in range(len(counts)):
        count = 0
        for byte in data[starts[index] : ends[index]]:
            count += ord("0") <= byte <= ord("9")
        counts[index] = count
