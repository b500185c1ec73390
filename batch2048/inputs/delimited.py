"""CSV, TSV and their relatives."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice, tee

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.values.faults import Broken
from batch2048.board.values.notation import REMARK
from batch2048.inputs.block import Block, Layout, blocks_of_boards, blocks_of_texts, lines_or_columns
from batch2048.inputs.grids import grid_records
from batch2048.inputs.judge import counted
from batch2048.inputs.layout.columns import Row, cells_at, count_filled, filled
from batch2048.inputs.layout.grids import find_grids, grids_under
from batch2048.inputs.layout.header import Heading, find_header, is_number, without_header
from batch2048.inputs.layout.judge_text import Head
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.layout.separator import LINES_SAMPLED, SPACES, Dialect, find_dialect
from batch2048.inputs.lines import BLOCK_BYTES, Line, from_line, lines_of, passages_of, stretches_of, take
from batch2048.inputs.sheet import Sheet, rows_where
from batch2048.results.columns import TEXT
from batch2048.results.spreadsheet import unescape

_SEP_LINE = re.compile(r'(?i)"?sep=(?![\r\n])([\x01-\x7f])"?[,;\t]*\s*')
_MARKDOWN_RULE = re.compile(r"\s*:?-{3,}:?\s*")
_NUMBER_FIRST = re.compile(r"[\s\[({]*(array|null|None|np\.|-?\d|[-._][\s/,])")


def read_table(pieces: Iterator[str], origin: str, reading: Reading) -> Iterator[Block]:
    passages, ahead = tee(passages_of(pieces))

    # 1. The separator, from the first lines that are not all empty.
    lines = lines_of(ahead)
    while head := take(islice(lines, LINES_SAMPLED), BLOCK_BYTES):
        if stated := _SEP_LINE.fullmatch(head[0][1]):
            del head[0]
        dialect = Dialect(stated[1]) if stated else find_dialect(head, reading)
        records, rows = dialect.sample(head, reading)
        if any(map(filled, rows)):
            break
        for number, text in records.items():
            if type(text) is Broken:
                raise Refusal(text, number)
    else:
        return iter([])
    starts = [*records, head[-1][0] + 1]  # the line of each row, and the next

    # 2. The header, or else what stands in for one.
    heading = None if reading.format == "grid" else find_header(rows, reading)
    if not heading or len(heading.board) > 1:
        rows = [[] if _is_remark(row) else row for row in rows]
    grids = None
    if (not heading or all(map(is_number, filled(heading.names)))) and reading.board is None:
        grids = find_grids(rows, reading)
    if not (heading or grids):
        if dialect.separator == SPACES:
            Head(records.values()).refuse_other_layouts()
        heading = without_header(rows, origin, reading)
        heading.first_row = min([heading.first_row, *_broken_records(records, dict(head))])

    # 3. A record for each board, or else for each row of one.
    if heading and not (grids := grids or grids_under(heading, rows, reading)):
        return _read_records(from_line(passages, starts[heading.first_row]), dialect, heading)
    assert grids
    header = heading.names if heading and heading.has_header else []
    lines = dialect.records(lines_of(from_line(passages, starts[grids.first_row])), {})
    stretches = stretches_of(grid_records(lines, dialect, grids, header, reading))
    stretches = counted(stretches, grids.count, starts[grids.first_row - 1], origin, len(header))
    return blocks_of_boards(stretches, "", *header)


def _broken_records(records: dict[int, str], lines: dict[int, str]) -> Iterator[int]:
    """Their rows. A broken line that holds numbers is a record, not a title."""
    for row, (number, text) in enumerate(records.items()):
        if type(text) is Broken and (text is lines[number] or re.search(r"\d\W+\d", lines[number][:1000])):
            yield row


def _read_records(passages: Iterator[Line], dialect: Dialect, heading: Heading) -> Iterator[Block]:
    # `id, board` says that the space belongs to the separator. Otherwise ids keep theirs.
    names = heading.names
    if len(names) > 1 and all(name[:1] in " " for name in names[1:]):
        dialect = Dialect(dialect.separator, True, all(name[-1:] in " " for name in names[:-1]))
        heading.names = [name.strip(" ") for name in names]
    header = [] if is_number(names[-1]) else [name.strip("\ufeff ") for name in names]

    @lru_cache
    def is_data(text: str) -> bool:
        """Not an empty row, a remark, or the header again as in files joined with `cat`."""
        [cells] = dialect.rows([text.lstrip("\ufeff")])
        is_header = [cell.strip(" ") for cell in cells] == header
        return any(filled(cells)) and not is_header and not _is_remark(cells, heading)

    # Few lines need that look: those with no word, those that start as a remark, and those that start as the header.
    header_start = r"\W*".join(re.findall(r"(?a)\w+", " ".join(header))[:3]) or "#"
    doubtful = re.compile(rf"(?a)\n[^\w#/`~\n]*+(?:[#/`~\n]|{header_start})")
    held: dict[int, str] = {}

    def needs_a_look(text: str, starts: bytes) -> object:
        has_odd_quotes = '"' in text and not pc.match_substring_regex(text, dialect.whole_records).as_py()
        may_be_doubtful = not starts.isalnum() or ord(header_start[0]) in starts
        return held or has_odd_quotes or (may_be_doubtful and doubtful.search("\n" + text))

    records = (
        (number, text)
        for number, text in dialect.records(lines_or_columns(passages, needs_a_look), held)
        if not isinstance(text, str) or not doubtful.search(f"\n{text.rstrip()}\n") or is_data(text)
    )
    return blocks_of_texts(records, Layout(split=partial(_split, dialect, heading), is_table=True, board=heading.board))


def _split(dialect: Dialect, heading: Heading, block: Block) -> Sheet:
    names = heading.names
    width = len(names)
    [lines] = block.batch.columns
    records = pc.ascii_rtrim(lines, "\r\n")
    if dialect.spaced or dialect.separator == SPACES or b'"' in bytes(records.buffers()[2]):
        rows = pa.array(dialect.rows(np.asarray(records)), pa.list_(TEXT))
    else:
        rows = pc.split_pattern(records, dialect.separator)
    offsets = rows.offsets.to_numpy()
    counts = np.diff(offsets)
    cells = rows.values
    if version := block.layout.result_version:  # its text is guarded against spreadsheets
        cells = unescape(cells, version)
        names = unescape(pa.array(names), version).to_pylist()

    def column(index: int) -> pa.Array:
        return cells.take(pa.array(offsets[:-1] + index, mask=counts <= index)).fill_null("")

    sheet = Sheet(block, names, column)
    # Names such as r1c1 leave no doubt about the shape.
    sheet.bare = len(heading.board) == 4 and not re.search(r"\d.*\d", names[heading.board[0]])
    sheet.bare |= width == 1 and not heading.has_header
    sheet.has_header = heading.has_header

    # Lines that don't fit the header.
    last = len(block) - 1
    is_unfinished = records[last] == lines[last]  # the file ends here, with no line break
    if is_unfinished and heading.has_header and counts[last] < count_filled(names):
        sheet.blame(last, f"the last line has {counts[last]} of {width} columns; is the file truncated?")
    is_closed = records[last].as_py().endswith(('"', "]", ")", "}"))
    sheet.may_be_cut = is_unfinished and not is_closed and heading.board[0] == width - 1
    fewest = max(heading.board) + 1 if len(heading.board) > 1 else 0
    for row in rows_where(counts < fewest):
        sheet.blame(row, f"{counts[row]} columns where {width} are expected")
    for row in rows_where(counts > width):
        if filled(rows[row].as_py()[width:]):
            advice = "a cell that holds the separator needs quotes"
            sheet.blame(row, f"{counts[row]} columns where {width} are expected; {advice}")
    return sheet


def _is_remark(cells: Row, heading: Heading | None = None) -> bool:
    """An id may start with # too, so a line that has a board, or as many cells as the header, is a record."""
    given = filled(cells)
    if not given or not REMARK.match(cells[0]):
        return all(map(_MARKDOWN_RULE.fullmatch, given)) and len(cells) > len(given) > 1
    if len(cells) > 1 and (re.fullmatch(r"\s*#\w+", cells[0]) or (heading and len(cells) == len(heading.names))):
        return False
    return not any(map(_NUMBER_FIRST.match, cells_at(cells, heading.board) if heading else cells[1:]))
