"""Records that can be read as they are, but may well mean something else.

A doubt that could change an answer is a refusal or an invalid row. The others get a notice. Each names its way out.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import multimode

import numpy as np

from batch2048.board.boards import TILE_OF_CODE, Array
from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.board_text import MAY_BE_HEX, PAST_THE_LIMIT, parse_tiles
from batch2048.board.values.notation import ANY_SHAPE, is_like_a_depth, plain_name
from batch2048.board.values.shapes import FLAT, NOT_SQUARE, Tiles
from batch2048.errors import excerpt, notice
from batch2048.inputs.board_columns import board_tiles, hex_digits
from batch2048.inputs.layout.columns import are_four_plain_cells
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.sheet import Sheet, rows_where
from batch2048.options import spelled

# A group for each role.
_OTHER_NAMES = re.compile(
    r"(?P<expected>answers?|ans|solution|output|truth|correct[-_]answer|best[-_]tile"
    r"|expected[-_](answer|output|tile|max|max[-_]tile|result|value))"
    r"|(?P<id>.*[-_]id|(puzzle|board|game|task|case|test)id|uu?id)"
    r"|(?P<target>target)"
)
_SMALL_TILES = [0, 2, 4, 8, 16, 32]  # those of the game that may be exponents too


def refuse_doubtful_boards(sample: Sheet, reading: Reading) -> None:
    if sample.layout.result_version:
        return
    tiles, _ = board_tiles(sample, reading)
    if reading.hex:
        _refuse_mixed_lengths(tiles, reading)
        return
    if not (reading.log2 or reading.tiles):
        _refuse_exponents(sample, tiles, reading)
    _refuse_lines_of_four(sample, tiles, reading)


def refuse_unused_depth(names: Sequence[str], reading: Reading) -> None:
    """For a run that was given no depth."""
    plain = set(map(plain_name, names))
    if "depth" in reading.columns or "depth" in plain:
        return
    alike = [name for name in names if is_like_a_depth(name) and plain_name(name) not in reading.asked_for]
    alike += [name for name in names if name == reading.depth_beside_board]
    if alike:
        name = alike[0]
        raise Refusal(
            f"there is no column `depth`, but {excerpt(name)} may be meant as one; if so, use "
            f"{spelled('columns', {'depth': name.strip()})}, and if not, give {spelled('depth', 5)} or the like"
        )


def blame_odd_lengths(sheet: Sheet, tiles: Tiles, reading: Reading) -> None:
    """A flat board that has lost some of its cells may pass for a smaller one."""
    first_boards = list(sheet.layout.first_boards)
    if reading.hex and not reading.shape:
        usual = _most_common([len(hex_digits(text, 0)) for text in first_boards])
        for row in rows_where((tiles.counts != usual) & (tiles.counts > 0) & (usual > 0)):
            sheet.blame(row, _other_length(tiles.counts[row], usual))
    elif sheet.may_be_cut and not reading.hex and tiles.heights[-1] == FLAT:
        usual = _most_common(parse_tiles(first_boards, reading.log2).counts.tolist())
        if 0 < tiles.counts[-1] < usual:
            cause = f"the last board has {tiles.counts[-1]} of the usual {usual} cells, and no line break"
            sheet.blame(len(sheet) - 1, f"{cause}; is the file truncated? If not, end its last line")


def name_ways_out(faults: dict[int, str]) -> None:
    """For the faults that an option would mend."""
    causes = set(faults.values())
    if any(cause.startswith(NOT_SQUARE) for cause in causes):
        notice(f"some boards are not square; to allow rectangles, use {spelled('shape', ANY_SHAPE)}")
    if of_hex := {cause for cause in causes if cause.endswith(MAY_BE_HEX)}:
        way_out = f"; if so, use {spelled('hex', 'forward')} or {spelled('hex', 'reverse')}"
        faults |= {row: cause + way_out for row, cause in faults.items() if cause in of_hex}


def mention_unused_columns(sheet: Sheet, reading: Reading, kept: Sequence[str]) -> None:
    used = set(map(plain_name, [*kept, *reading.columns.values()]))
    for name in sheet.names:
        found = _OTHER_NAMES.fullmatch(plain_name(name))
        if not found or plain_name(name) in used:
            continue
        role = str(found.lastgroup)
        if role not in reading.columns and (role == "target" or not sheet.find(role)):
            effect = ", and the ids are the records' numbers" if role == "id" else ""
            way_out = spelled("columns", {role: name.strip()})
            text = f"the column {excerpt(name)} is ignored{effect}; if it holds `{role}`, use {way_out}"
            notice(f"{sheet.block.origin}: {text}", f"unused {role}")


def _refuse_exponents(sample: Sheet, tiles: Tiles, reading: Reading) -> None:
    """Where no number is above 32, and over a quarter of the boards hold a 1 or what is no power of two."""
    of_first_board = tiles.codes[tiles.starts[0] :][: tiles.counts[0]]
    if TILE_OF_CODE[of_first_board.max(initial=0)] > max(_SMALL_TILES):  # usual, and quick to see
        return
    seen = TILE_OF_CODE[_codes_of(tiles)]
    if seen.max(initial=0) > max(_SMALL_TILES) or not (tiles.faults or 1 in seen):
        return
    exponents, _ = board_tiles(sample, replace(reading, log2=True))
    if any(PAST_THE_LIMIT in fault for fault in exponents.faults.values()):
        return
    codes = _codes_of(exponents)
    numbers = codes - (codes > 0)
    is_odd = ~np.isin(numbers, _SMALL_TILES)
    board_of_cell = np.repeat(np.arange(len(sample)), exponents.counts)
    if 4 * len(np.unique(board_of_cell[is_odd])) > np.count_nonzero(exponents.counts):
        raise Refusal(
            f"the numbers look like exponents: none is above 32, and many are like {numbers[is_odd][0]}; "
            f"if 3 means 8, use {spelled('log2', True)}, and if they are tiles, {spelled('tiles', True)}"
        )


def _most_common(lengths: list[int]) -> int:
    """Of boards, and the largest of several. Those that are none have the length 0."""
    return max(multimode(filter(None, lengths)), default=0)


def _codes_of(tiles: Tiles) -> Array:
    """Those of all records, end to end."""
    firsts = np.cumsum(tiles.counts) - tiles.counts
    return tiles.codes[np.repeat(tiles.starts - firsts, tiles.counts) + np.arange(tiles.counts.sum())]


def _refuse_lines_of_four(sample: Sheet, tiles: Tiles, reading: Reading) -> None:
    is_typed = sample.layout.unit == "row"
    is_bare = sample.bare or (is_typed and are_four_plain_cells(sample.names, sample.layout.board))
    if not is_bare or reading.exact_shape or reading.board:
        return
    is_flat = tiles.heights == FLAT
    is_whole_board = ~is_flat | np.isin(tiles.counts, np.arange(3, MAX_SIZE + 1) ** 2)
    if (is_flat & (tiles.counts == 4)).sum() < 2 or is_whole_board.any():
        return
    ids = set(sample.named(reading.name_of("id")).to_pylist()) - {"", None}
    if (sample.has_header or is_typed) and len(ids) == len(sample):  # each line is a record by its own word
        return
    height = len(sample) if len(sample) < 4 else 4
    for_grids = "first put each grid in one row" if is_typed else f"use {spelled('shape', f'{height}x4')} or the like"
    raise Refusal(
        f"its lines of four numbers are either the rows of grids ({for_grids}) "
        f"or a flat 2 × 2 board each (use {spelled('shape', '2x2')})"
    )


def _refuse_mixed_lengths(tiles: Tiles, reading: Reading) -> None:
    lengths = tiles.counts[tiles.counts > 0]
    if not reading.shape and len(set(lengths)) > 1:
        raise Refusal(_other_length(lengths.min(), lengths.max()))


def _other_length(length: int, usual: int) -> str:
    side = int(np.ceil(np.sqrt(max(length, usual))))
    return (
        f"one board has {length} hex digits, and another {usual}; if leading zeros were dropped, use "
        f"{spelled('shape', f'{side}x{side}')} or the like, and if the sizes differ, {spelled('shape', 'any')}"
    )
