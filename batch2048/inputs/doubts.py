"""Notices about records that can be read as they are, but may well mean something else. Each names an option."""

from batch2048.boards import Boards
from batch2048.errors import excerpt, notice
from batch2048.inputs.sheet import Sheet
from batch2048.values.faults import MaybeExponent, NotSquare
from batch2048.values.notation import plain_name
from batch2048.values.reading import Reading
from batch2048.values.shapes import FLAT, Tiles

_OTHER_NAMES = {
    "expected": "answer answers ans solution output truth correct_answer expected_answer expected_output "
    "expected_tile expected_max expected_max_tile expected_result expected_value best_tile",
    "depth": "max_depth max_moves move_limit moves_allowed",
    "target": "target",
}


def voice_doubts(sheet: Sheet, tiles: Tiles, boards: Boards, reading: Reading, kept: list[str]) -> None:
    origin = sheet.block.origin
    kinds = set(map(type, sheet.faults.values()))
    flat_fours = (tiles.counts == 4) & (tiles.heights == FLAT)
    if sheet.bare and not reading.exact_shape and reading.board is None and flat_fours.sum() > 1:
        advice = (
            "if they are the rows of larger grids, use --shape 4x4 or the like (--shape 2x2 says that they are not)"
        )
        notice(f"{origin}: each line of four numbers is read as a 2 × 2 board; {advice}", "four numbers")
    if NotSquare in kinds:
        notice("some boards are not square; to allow rectangles, use --shape any or --shape ROWSxCOLUMNS")
    if MaybeExponent in kinds and (boards.sizes.any() or sheet.block.first):
        doubt = "some records look like exponents, so the rows that are ok may be exponents too"
        notice(f"{origin}: {doubt}; if so, use --log2", "exponents")
    if reading.hex and not reading.shape and len(set(tiles.counts.tolist()) - {0}) > 1:
        doubt = "the boards differ in length; if leading zeros were dropped after 0x, give the shape"
        notice(f"{origin}: {doubt}, as in --shape 4x4", "hex")
    used = set(map(plain_name, [*kept, *reading.columns.values()]))
    for role, others in _OTHER_NAMES.items():
        is_read = role in reading.columns or (role != "target" and sheet.find(role))
        for name in [] if is_read else sheet.names:
            if plain_name(name).replace("-", "_") in others.split() and plain_name(name) not in used:
                option = f"--column {role}={name.strip()}"
                notice(f"{origin}: the column {excerpt(name)} is ignored; if it holds `{role}`, use {option}", option)
