"""Notices about records that can be read as they are, but may well mean something else. Each names an option."""

import re

from batch2048.board.values.faults import MaybeExponent, NotSquare
from batch2048.board.values.notation import plain_name
from batch2048.board.values.shapes import FLAT, Tiles
from batch2048.errors import excerpt, notice
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.sheet import Sheet

# A group for each role.
_OTHER_NAMES = re.compile(
    r"(?P<expected>answers?|ans|solution|output|truth|correct[-_]answer|best[-_]tile"
    r"|expected[-_](answer|output|tile|max|max[-_]tile|result|value))"
    r"|(?P<depth>max[-_](depth|moves)|move[-_]limit|moves[-_]allowed)"
    r"|(?P<target>target)"
)


def voice_doubts(sheet: Sheet, tiles: Tiles, reading: Reading, kept: list[str]) -> None:
    def doubt(text: str) -> None:
        notice(f"{sheet.block.origin}: {text}", text)

    kinds = set(map(type, sheet.faults.values()))
    is_open = sheet.bare and not reading.exact_shape and not reading.board
    if is_open and ((tiles.counts == 4) & (tiles.heights == FLAT)).sum() > 1:
        doubt(
            "each line of four numbers is read as a 2 × 2 board; "
            "if they are the rows of larger grids, use --shape 4x4 or the like (--shape 2x2 says that they are not)"
        )
    if sheet.may_be_cut and tiles.heights[-1] == FLAT and 0 < tiles.counts[-1] < max(tiles.counts[-2:]):
        doubt("the last board is short and has no line break; is the file truncated?")
    if NotSquare in kinds:
        notice("some boards are not square; to allow rectangles, use --shape any or --shape ROWSxCOLUMNS")
    if MaybeExponent in kinds and (len(sheet.faults) < len(sheet) or sheet.block.first):
        doubt("some records look like exponents, so the rows that are ok may be exponents too; if so, use --log2")
    if reading.hex and not reading.shape and len(set(tiles.counts) - {0}) > 1:
        doubt("the boards differ in length; if leading zeros were dropped after 0x, give the shape, as in --shape 4x4")
    used = set(map(plain_name, [*kept, *reading.columns.values()]))
    for name in sheet.names:
        if plain_name(name) not in used and (found := _OTHER_NAMES.fullmatch(plain_name(name))):
            role = str(found.lastgroup)
            if role not in reading.columns and (role == "target" or not sheet.find(role)):
                doubt(
                    f"the column {excerpt(name)} is ignored; if it holds `{role}`, use --column {role}={name.strip()}"
                )
