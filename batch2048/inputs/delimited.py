"""CSV, TSV and their relatives."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, tee

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.values.names import LINE_TOO_LONG, MAX_LINE, MAX_RECORD, TOO_LONG
from batch2048.inputs.block import Block, Layout, block_of_lines, block_of_texts, first_bytes
from batch2048.inputs.grids import read_grids
from batch2048.inputs.layout.cells import cells_of_column
from batch2048.inputs.layout.columns import are_four_plain_cells, count_filled, filled
from batch2048.inputs.layout.grids import find_grids, grids_under
from batch2048.inputs.layout.header import Heading, find_header, is_number, is_remark, with_row_names, without_header
from batch2048.inputs.layout.judge_text import Head
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.layout.separator import LINES_SAMPLED, SPACES, Dialect, Sample, find_dialect
from batch2048.inputs.lines import BLOCK_BYTES, Passage, from_line, passages_of
from batch2048.inputs.sheet import Sheet, rows_where
from batch2048.results.spreadsheet import unescape, unescape_rows

_SEP_LINE = re.compile(r'(?i)"?sep=(?![\r\n])([\x01-\x7f])"?[,;\t]*\s*')
_STANDS_FOR_A_LONG_LINE = '"0 0"0\n'  # a broken record too, and quick to look at
EMPTY_CELL = '""'  # alone on its line, as pandas writes a missing value in a table of one column


def read_table(pieces: Iterator[str], origin: str, reading: Reading) -> Iterator[Block]:
    passages, ahead = tee(passages_of(pieces))

    # 1. The separator, from the first lines that are not all empty.
    lines = chain.from_iterable(passage.lines() for passage in ahead)
    first_line = 1
    while texts := _head(lines):
        if stated := _SEP_LINE.fullmatch(texts[0]):
            del texts[0]
            first_line += 1
        dialect = Dialect(stated[1]) if stated else find_dialect(texts, reading)
        sample = dialect.sample(texts, reading)
        if any(map(filled, sample.rows)):
            break
        if sample.faults:
            row = min(sample.faults)
            is_long = texts[sample.lines_before[row]] == _STANDS_FOR_A_LONG_LINE
            raise Refusal(TOO_LONG if is_long else sample.faults[row], first_line + sample.lines_before[row])
        first_line += len(texts)
    else:
        return iter([])
    is_whole = next(lines, None) is None
    starts = [first_line + before for before in sample.lines_before]  # the line of each row, and the next

    # 2. The header, or else what stands in for one.
    rows = sample.rows
    heading = None if reading.format == "grid" else find_header(rows, reading)
    grids = None
    if (not heading or all(map(is_number, filled(heading.names)))) and reading.board is None:
        grids = find_grids(rows, is_whole, reading)
    if grids:
        heading = None
    elif heading:
        heading = with_row_names(heading, rows)
    else:
        if dialect.separator == SPACES:
            Head(texts).refuse_other_layouts(is_said=True)
        heading = without_header([[] if is_remark(row) else row for row in rows], origin, reading)
        heading.first_row = min([heading.first_row, *_faulty_records(sample, texts)])

    # 3. A record for each board, or else for each row of one.
    if heading:
        grids = grids_under(heading, rows, is_whole, reading)
        if not grids:
            return _read_records(from_line(passages, starts[heading.first_row]), dialect, heading)
    assert grids
    records = _records(from_line(passages, starts[grids.first_row]), dialect, Layout())
    size = 0 if reading.shape else len(grids.columns)
    return read_grids(records, dialect, grids, heading, size, (origin, starts[grids.first_row - 1]))


def _head(lines: Iterator[str]) -> list[str]:
    head = []
    length = 0
    for line in lines:
        is_long = len(line) > MAX_RECORD + len("\r\n")
        head.append(_STANDS_FOR_A_LONG_LINE if is_long else line)
        length += min(len(line), BLOCK_BYTES // 4)
        if len(head) == LINES_SAMPLED or length > BLOCK_BYTES:
            break
    return head


def _faulty_records(sample: Sample, texts: list[str]) -> Iterator[int]:
    """Their rows. A broken line that holds numbers is a record and not a title, and so is one empty cell."""
    for row, before in enumerate(sample.lines_before[:-1]):
        text = texts[before]
        if text.strip() == EMPTY_CELL or (row in sample.faults and re.search(r"\d\W+\d", text[:1000])):
            yield row


def _records(passages: Iterable[Passage], dialect: Dialect, layout: Layout) -> Iterator[Block]:
    """The whole text of each. A record whose quote is open at a passage's end is held, and cut again with the next."""
    held: list[Passage] = []
    for passage in chain(passages, [None]):
        if passage and not held and not dialect.has_quotes(passage.text):
            yield block_of_lines(passage, layout)
            continue
        held += [passage] if passage else []
        length = sum(len(part.text) for part in held)
        if not held or (passage and len(held) > 1 and length < min(2 * len(held[0].text), MAX_LINE)):
            continue  # cutting a long record again for each passage would be quadratic
        number = held[0].number
        cut = dialect.cut("".join(part.text for part in held), is_last=passage is None)
        if len(cut.records):
            yield block_of_texts(cut.records, number + cut.lines_before[:-1], cut.faults, layout)
        held = [Passage(number + int(cut.lines_before[-1]), cut.rest)] if cut.rest else []
        if len(cut.rest) > MAX_LINE:  # there is no telling whether its lines are records
            raise Refusal(f"{LINE_TOO_LONG}, or a quote never closes", held[0].number)


def _read_records(passages: Iterator[Passage], dialect: Dialect, heading: Heading) -> Iterator[Block]:
    # `id, board` says that the space belongs to the separator. Otherwise ids keep theirs.
    names = heading.names
    if len(names) > 1 and all(name[:1] in " " for name in names[1:]):
        dialect = Dialect(dialect.separator, True, all(name[-1:] in " " for name in names[:-1]))
        heading.names = [name.strip(" ") for name in names]
    header = [] if is_number(names[-1]) else [name.strip("\ufeff ") for name in names]

    def is_data(text: str, cells: list[str]) -> bool:
        """Not an empty row, a remark, or the header again as in files joined with `cat`."""
        if not filled(cells):
            return len(names) == 1 and text.strip() == EMPTY_CELL
        return [cell.strip(" ") for cell in cells] != header and not is_remark(cells, heading)

    # Few records need that look: those with no word, those that start as a remark, and those that start as the header.
    header_start = r"\W*".join(re.findall(r"(?a)\w+", " ".join(header))[:3]) or "#"
    doubtful = rf"^[^\w#/`~]*([#/`~]|$|{header_start})"

    layout = Layout(split=partial(_split, dialect, heading), is_table=True, board=heading.board)
    for block in _records(passages, dialect, layout):
        starts = first_bytes(block.batch[0])
        if not starts.isalnum() or ord(header_start[0]) in starts:
            rows = np.flatnonzero(pc.match_substring_regex(block.batch[0], doubtful))
            texts = pc.utf8_ltrim(block.batch[0].take(rows), "\ufeff")
            is_wanted = np.ones(len(block), np.bool_)
            is_wanted[rows] = list(map(is_data, texts.to_pylist(), dialect.rows(texts).to_pylist()))
            is_wanted[list(block.faults)] = True
            block = block if is_wanted.all() else block.where(is_wanted)
        yield block


def _split(dialect: Dialect, heading: Heading, block: Block) -> Sheet:
    names = heading.names
    width = len(names)
    [records] = block.batch.columns
    rows = dialect.rows(records)
    counts = np.diff(rows.offsets.to_numpy())
    cells = rows
    if version := block.layout.result_version:  # its text is guarded against spreadsheets
        cells = unescape_rows(rows, names, version)
        names = unescape(pa.array(names), version).to_pylist()

    sheet = Sheet(block, names, partial(cells_of_column, cells))
    sheet.bare = are_four_plain_cells(names, heading.board)
    sheet.bare |= width == 1 and not heading.has_header
    sheet.has_header = heading.has_header

    # Lines that don't fit the header.
    last = len(block) - 1
    ending = records[last].as_py()[-1:]
    is_unfinished = ending not in "\r\n"  # the file ends here, with no line break
    if is_unfinished and heading.has_header and counts[last] < count_filled(names):
        sheet.blame(last, f"the last line has {counts[last]} of {width} columns; is the file truncated?")
    sheet.may_be_cut = is_unfinished and ending not in '"])}' and heading.board[0] == width - 1
    fewest = max(heading.board) + 1 if len(heading.board) > 1 else 0
    for row in rows_where(counts < fewest):
        sheet.blame(row, f"{counts[row]} columns where {width} are expected")
    for row in rows_where(counts > width):
        if filled(rows[row].as_py()[width:]):
            advice = "every column needs a name, and a cell that holds the separator needs quotes"
            sheet.blame(row, f"{counts[row]} columns where {width} are expected; {advice}")
    return sheet
