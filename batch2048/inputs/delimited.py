"""CSV, TSV and their relatives."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice, tee

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.errors import UserError, notice
from batch2048.inputs.block import Block, Layout, blocks_of_boards, blocks_of_texts
from batch2048.inputs.grids import grid_records
from batch2048.inputs.judge import counted
from batch2048.inputs.layout.columns import Row, filled
from batch2048.inputs.layout.grids import Grids, find_grids, stacked
from batch2048.inputs.layout.header import Heading, find_header, is_number, without_header
from batch2048.inputs.layout.judge_text import Head
from batch2048.inputs.layout.separator import LINES_SAMPLED, SPACES, Dialect, find_dialect
from batch2048.inputs.lines import (
    BLOCK_BYTES,
    Line,
    Plain,
    from_line,
    lines_of,
    lines_or_plain,
    passages_of,
    stretches_of,
    take,
)
from batch2048.inputs.sheet import Sheet
from batch2048.values.faults import Broken
from batch2048.values.notation import REMARK
from batch2048.values.reading import Reading

_SEP_LINE = re.compile(r'"?sep=(?![\r\n])([\x01-\x7f])"?[,;\t]*\s*', re.IGNORECASE)
_MARKDOWN_RULE = re.compile(r"\s*:?-{3,}:?\s*")
_NUMBER_FIRST = re.compile(r"[\s\[({]*(array|null|None|np\.|-?\d|[-._][\s/,])")


def read_table(pieces: Iterator[str], origin: str, reading: Reading) -> Iterator[Block]:
    passages, ahead = tee(passages_of(pieces))
    head, dialect = _first_lines(lines_of(ahead), origin, reading)
    del ahead  # or it would keep all the text
    if not head:
        return
    rows = dialect.sample(head, reading)
    sample = list(dialect.records(head, []))
    starts = [number for number, _ in sample] + [head[-1][0] + 1]  # the line of each row, and the next

    heading = None if reading.format == "grid" else find_header(rows, origin, reading)
    if heading is None or len(heading.board) > 1:
        rows = [[] if _is_remark(row, None) else row for row in rows]
    grids = None
    if (heading is None or all(map(is_number, filled(heading.names)))) and reading.board is None:
        grids = find_grids(rows, origin, reading)
    if grids is None:
        if heading is None:
            if dialect.separator == SPACES:
                Head([text for _, text in head]).refuse_other_layouts(origin)
            heading = without_header(rows, origin, reading)
            heading.first_row = _first_record(sample[: heading.first_row], dict(head))
        grids = _stacked_under(heading, rows, reading)
        if grids is None:
            yield from _read_records(from_line(passages, starts[heading.first_row]), dialect, heading, origin)
            return

    header = heading.names if heading and heading.has_header else ()
    lines = dialect.records(lines_of(from_line(passages, starts[grids.first_row])), [], origin)
    stretches = stretches_of(grid_records(lines, dialect, grids, header, reading))
    if grids.count is not None:
        stretches = counted(stretches, grids.count, starts[grids.first_row - 1], origin, len(header))
    yield from blocks_of_boards(stretches, ["", *header])


def _first_lines(lines: Iterator[Line], origin: str, reading: Reading) -> tuple[list[Line], Dialect]:
    """The first that are not all empty, if there are any, and their dialect."""
    while head := take(islice(lines, LINES_SAMPLED), BLOCK_BYTES):
        if stated := _SEP_LINE.fullmatch(head[0][1]):
            del head[0]
        dialect = Dialect(stated[1]) if stated else find_dialect(head, origin, reading)
        if any(map(filled, dialect.sample(head, reading))):
            return head, dialect
        for number, text in dialect.records(head, []):
            if type(text) is Broken:
                raise UserError(f"{origin}, line {number}: {text}")
    return [], Dialect(",")


def _first_record(above_the_data: list[Line], lines: dict[int, str]) -> int:
    """A broken line that holds numbers is a record, not a title."""
    for row, (number, text) in enumerate(above_the_data):
        if type(text) is Broken and (text is lines[number] or re.search(r"\d\W+\d", lines[number][:1000])):
            return row
    return len(above_the_data)


def _stacked_under(heading: Heading, rows: list[list[str]], reading: Reading) -> Grids | None:
    """If the board's columns hold one row of a board on each line."""
    height, width = reading.exact_shape or (1, 0)
    first = next(filter(filled, rows[heading.first_row :]), [])
    cells = filled([first[index] for index in heading.board if index < len(first)])
    if height > 1 and len(heading.board) == width and all(map(is_number, cells)):
        return stacked(rows, heading.first_row, heading.board, height)
    return None


def _read_records(passages: Iterator[Line], dialect: Dialect, heading: Heading, origin: str) -> Iterator[Block]:
    # `id, board` says that the space belongs to the separator. Otherwise ids keep theirs.
    names = heading.names
    if len(names) > 1 and all(name.startswith(" ") for name in filter(None, names[1:])):
        dialect = Dialect(dialect.separator, True, all(name.endswith(" ") for name in filter(None, names[:-1])))
        heading.names = [name.strip(" ") for name in names]
    header = [] if is_number(names[-1]) else [name.strip("\ufeff ") for name in names]

    @lru_cache
    def is_data(text: str) -> bool:
        """Not an empty row, a remark, or the header again as in files joined with `cat`."""
        cells = next(dialect.rows([text.lstrip("\ufeff")]))
        is_header = [cell.strip(" ") for cell in cells] == header
        return bool(filled(cells)) and not is_header and not _is_remark(cells, heading)

    # Few lines need that look: those with no word, those that start as a remark, and those that start as the header.
    header_start = r"\W*".join(re.findall(r"\w+", " ".join(header), re.ASCII)[:3])
    has_doubtful_line = re.compile(rf"\n[^\w#/`~\n]*+(?:[#/`~\n]|{header_start or '#'})", re.ASCII).search
    held: list[Line] = []

    def is_plain(text: str) -> bool:
        has_sound_quotes = '"' not in text or pc.match_substring_regex(text, dialect.whole_records).as_py()
        return not held and has_sound_quotes and not has_doubtful_line("\n" + text)

    records = (
        (number, text)
        for number, text in dialect.records(lines_or_plain(passages, is_plain), held, origin)
        if type(text) is Plain or not has_doubtful_line(f"\n{text.rstrip()}\n") or is_data(text)
    )
    return blocks_of_texts(records, Layout(split=partial(_split, dialect, heading), is_table=True, board=heading.board))


def _split(dialect: Dialect, heading: Heading, block: Block) -> Sheet:
    names = heading.names
    records = pc.ascii_rtrim(block.batch[0], "\r\n")
    if dialect.spaced or dialect.separator == SPACES or b'"' in bytes(records.buffers()[2]):
        rows = pa.array(dialect.rows(records.to_numpy(zero_copy_only=False)), pa.list_(pa.string()))
    else:
        rows = pc.split_pattern(records, dialect.separator)
    offsets = rows.offsets.to_numpy()
    counts = np.diff(offsets)
    cells = pa.concat_arrays([rows.values, pa.array([""])])

    def column(index: int) -> pa.Array:
        return cells.take(np.where(index < counts, offsets[:-1] + index, len(cells) - 1))

    sheet = Sheet(block, names, column)
    # Names such as r1c1 leave no doubt about the shape.
    sheet.bare = len(heading.board) == 4 and len(re.findall(r"\d", names[heading.board[0]])) < 2
    sheet.bare |= len(names) == 1 and not heading.has_header
    is_unfinished = records[-1] == block.batch[0][-1]  # the file ends here, with no line break
    for row in np.flatnonzero(counts != len(names)).tolist():
        if fault := _misfit(rows[row], heading, is_unfinished and row == len(block) - 1):
            sheet.faults.setdefault(row, fault)
    if is_unfinished and heading.board[0] == len(names) - 1 and len(block) > 1 and len(block) - 1 not in block.faults:
        before, last = (re.findall(r"\d+|[/\]]", text) for text in column(len(names) - 1)[-2:].to_pylist())
        if len(last) < len(before) and all(map(str.isdigit, last)):  # the start of a board can pass for a flat one
            notice(f"{block.place(-1)}: the last board is short and has no line break; is the file truncated?")
    return sheet


def _misfit(cells: pa.ListScalar, heading: Heading, is_unfinished: bool) -> str | None:
    count = len(cells)
    width = len(heading.names)
    if count > width and filled(cells.as_py()[width:]):
        return f"{count} columns where {width} are expected; a cell that holds the separator needs quotes"
    if is_unfinished and count < len(filled(heading.names)) and heading.has_header:
        return f"the last line has {count} of {width} columns; is the file truncated?"
    if len(heading.board) > 1 and count <= max(heading.board):
        return f"{count} columns where {width} are expected"
    return None


def _is_remark(cells: Row, heading: Heading | None) -> bool:
    """An id may start with # too, so a line that has a board, or as many cells as the header, is a record."""
    given = filled(cells)
    if not given or not REMARK.match(cells[0]):
        return all(map(_MARKDOWN_RULE.fullmatch, given)) and len(cells) > len(given) > 1
    if len(cells) > 1 and re.fullmatch(r"\s*#\w+", cells[0]):
        return False
    if heading is None:
        return not any(map(_NUMBER_FIRST.match, cells[1:]))
    has_board = any(_NUMBER_FIRST.match(cells[index]) for index in heading.board if index < len(cells))
    return not (has_board or len(cells) == len(heading.names) > 1)
