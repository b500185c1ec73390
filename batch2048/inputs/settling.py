"""Settles a source's layout, once, from its first records."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import mode

from batch2048.board.values.column_text import as_texts
from batch2048.board.values.notation import plain_name
from batch2048.inputs.block import Block, Layout
from batch2048.inputs.layout.columns import by_position, cell_families, filled, is_square, named_board, no_such_column
from batch2048.inputs.layout.header import holds_tiles, is_number
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.sheet import Sheet, per_value, sheet_of
from batch2048.options import spelled
from batch2048.results.columns import format_version

RESULT_COLUMNS = ("id", "solver", "status", "max_tile", "board")  # enough to tell a result file

_FIRST_BOARDS = 15
_LONGEST_BOARD = 16_000  # characters


def settle(sample: Block, reading: Reading, partitions: Mapping[str, str | None]) -> Layout:
    """What most of the sample does decides, so that a bad record costs only its row."""
    sheet = sheet_of(sample)
    board = sample.layout.board or _find_board(sheet, reading)
    first_boards = []
    if len(board) == 1 and reading.anchor == "board" and (sample.layout.is_table or reading.hex):
        first_boards = as_texts(sheet.column(*board)[:_FIRST_BOARDS]).fill_null("").to_pylist()
    return replace(
        sample.layout,
        names=sheet.names,
        board=board,
        column_for_each_row=len(board) > 1 and _holds_rows(sheet, board, reading),
        first_boards=[text for text in first_boards if len(text) <= _LONGEST_BOARD],
        result_version=_result_version(sheet),
        partitions={key: value for key, value in partitions.items() if not sheet.find(key)},
    )


def check_board(sample: Sheet, reading: Reading) -> None:
    """Refuses a layout that gives no boards."""
    layout = sample.layout
    count = len(layout.board)
    if count == 0 and sample.names:
        raise no_such_column(sample.names, reading)
    if count > 1 and not (layout.column_for_each_row or reading.exact_shape or is_square(count)):
        raise Refusal(f"{count} columns don't make a square board")
    if count == 1 and not (reading.board or reading.hex or layout.has_sizes) and _counts_the_boards(sample):
        raise Refusal(f"the column `board` holds single numbers; pick another with {spelled('board_columns')}")


def _find_board(sheet: Sheet, reading: Reading) -> Sequence[int]:
    names = sheet.names
    usual = mode(map(tuple, sheet.keys or [names]))
    board = [names.index(usual[index]) for index in named_board(usual, reading)]
    return board or named_board(names, reading) or (by_position(reading, len(names)) if names else [])


def _holds_rows(sheet: Sheet, board: Sequence[int], reading: Reading) -> bool:
    """Whether the board's columns hold a row each, and not a tile."""
    widths = [len(cell.split()) for index in board[:2] for cell in filled(sheet.texts(index).drop_null().to_pylist())]
    rows = len(widths) - widths.count(1) if reading.shape else widths.count(len(board))
    return 2 * rows > len(widths)


def _result_version(sheet: Sheet) -> int:
    if not all(map(sheet.find, RESULT_COLUMNS)):
        return 0
    versions, _ = per_value(sheet.named("solver_version"))
    return format_version(versions)


def _counts_the_boards(sheet: Sheet) -> bool:
    """A column `board` that counts 1, 2, 3 would pass for boards of one cell."""
    if sheet.find("max_tile") or not all(is_number(str(board.as_py())) for board in sheet.column(*sheet.layout.board)):
        return False
    others = (sheet.texts(index)[0] for index, name in enumerate(sheet.names[:100]) if plain_name(name) != "id")
    return any(cell_families(sheet.names)) or holds_tiles(*map(str, others))
