"""Finds where each board of a text in judge format starts and ends, in compiled code."""

from typing import Annotated

import numpy as np

from batch2048.board.boards import Array
from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.names import MAX_RECORD
from batch2048.compiling import compiled, entry_point, int64, reads, writes

NO_SIZE = -1

_IS_WORD = np.array([not chr(code).isspace() for code in range(128)])


@entry_point
def find_boards(
    text: Annotated[Array, reads(np.uint8)],
    bounds: Annotated[Array, reads(np.int64)],
    header_words: int,
    headers: Annotated[Array, writes(np.int64)],
    starts: Annotated[Array, writes(np.int64)],
    ends: Annotated[Array, writes(np.int64)],
    sizes: Annotated[Array, writes(np.int64)],
    heights: Annotated[Array, writes(np.int64)],
) -> int:
    """Takes ASCII and the bounds of its lines, and returns the count of boards. For each, it writes which line is its
    header, where the text after its size starts and ends, the size that it states, and how many rows it has.

    A header starts a board unless it may be a row of the last, so one bad board never shifts those after it.
    """
    count = size = height = lines = 0
    for index in range(len(bounds) - 1):
        line = text[bounds[index] : bounds[index + 1]]
        words = _count_words(line)
        if words == 0:
            continue
        number, digits_end = _first_number(line)
        is_whole_board = header_words == 1 and 1 <= number <= MAX_SIZE and words == 1 + number * number
        if words == header_words and number != NO_SIZE:
            goes_on = height < size == header_words
        elif height < size or not 1 <= size <= MAX_SIZE:
            goes_on = count > 0
        elif is_whole_board:  # but one as long as the last board's rows is more likely a row too many
            goes_on = words == size and lines > 1
        else:
            goes_on = digits_end > 0 and len(line) <= MAX_RECORD
        if goes_on:
            height += size if height == 0 and words == size * size else 1
            lines += 1
        else:
            size = number if words == header_words or is_whole_board else NO_SIZE
            height = size if is_whole_board else 0
            lines = 1 if is_whole_board else 0
            headers[count] = index
            starts[count] = bounds[index] + digits_end
            sizes[count] = size
            count += 1
        ends[count - 1] = bounds[index + 1]
        heights[count - 1] = height
    return count


@compiled
def _count_words(line: Array) -> int:
    words = 0
    for at in range(1, len(line)):
        words += _IS_WORD[line[at - 1]] > _IS_WORD[line[at]]
    return words


@compiled
def _first_number(line: Array) -> tuple[int, int]:
    """The first word as a number, or enough of it to tell that it is no size. Also where its first digits end, or 0."""
    at = number = digits_end = 0
    while not _IS_WORD[line[at]]:
        at += 1
    while ord("0") <= line[at] <= ord("9"):
        number = min(10 * number + int64(line[at]) - ord("0"), MAX_SIZE + 1)
        at += 1
        digits_end = at
    return NO_SIZE if _IS_WORD[line[at]] else number, digits_end
