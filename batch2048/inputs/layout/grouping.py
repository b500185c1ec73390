"""Which lines of a file of grids belong together. Each line has a mark:

    x   a row with something in it       2,,4
    ,   only separators                  ,,
        a blank line, or a caption       Move 3
    #   a remark, or the header again

A line of only separators is an empty row of a grid, but a spreadsheet saves a blank line so too. With grids of three
rows, `,xx,x,x` is two grids with such a line between them, and `,xxx,x` is two with none. The first lines settle the
rule, as a pattern over the marks. Where two rules fit them and group the rows differently, the file is refused.
"""

import re
from dataclasses import dataclass

from batch2048.board.rules import MAX_SIZE
from batch2048.inputs.layout.refusal import Refusal
from batch2048.options import spelled

ROW, EMPTY, BLANK, IGNORED = "x", ",", " ", "#"
UNCLEAR = (
    "a line of only separators may be an empty row of a grid, or stand between two; "
    "write a 0 in each empty row, and delete the other such lines"
)

_LOOK_AHEAD = 2 * MAX_SIZE  # no pattern looks further past its match
_MOST_ROWS = 4 * MAX_SIZE  # of what is no board anyway
_MOST_GAP = 3


@dataclass(frozen=True)
class Grouping:
    pattern: str  # its group `grid` is a grid's lines, and its group `odd` matches where a line breaks the rule
    is_double_spaced: bool = False  # then blank lines are ignored
    top: int = 0  # so many lines come before the first grid

    def grids_in(self, marks: str, is_last: bool) -> tuple[list[tuple[int, int]], int | None, int]:
        """The grids' starts and ends, the first line that breaks the rule, and where those start that may go on."""
        settled = len(marks) if is_last else len(marks) - _LOOK_AHEAD
        spans: list[tuple[int, int]] = []
        end = 0
        for found in re.finditer(self.pattern, marks):
            if found.end() > settled:
                return spans, None, min(found.start(), max(end, settled))
            if found.lastgroup == "odd":
                return spans, found.end(), end
            if ROW in (found["grid"] or ""):
                spans.append(found.span("grid"))
            end = found.end()
        return spans, None, max(end, settled)


def find_grouping(marks: str, height: int | None, is_whole: bool) -> Grouping:
    """From the marks of the first lines. Without a `height`, only a line between them ends a grid."""
    marks = marks.replace(IGNORED, "")
    if height is None:
        return _of_any_height(marks)
    is_one_grid = marks.replace(BLANK, "") == ROW * height
    if is_one_grid or (marks.count(ROW) > 1 and max(map(len, marks.split())) == 1 < height):
        return Grouping(_regular(height, 0, 0).pattern, is_double_spaced=True)

    parts = [part for part in marks.split() if ROW in part]
    runs = list(map(len, re.findall("x+", marks)))
    # One grid between two blank lines, with as many of the empty lines around it as it needs.
    alone = Grouping(rf"(?P<grid>[x,]{{{height}}}(?=,{{0,{MAX_SIZE}}}(?: |\Z))|x{{1,{height}}})")
    are_alone = all(len(part.strip(EMPTY)) <= height for part in parts)
    if are_alone and all(len(part) < 2 * height for part in parts):
        return alone
    if not any(EMPTY in part.rstrip(EMPTY) for part in parts):
        return _regular(height, 0, 0) if max(runs) > height else alone

    lead = len(marks) - len(marks.lstrip(EMPTY))
    tops = range(max(lead - height + 1, 0), lead + 1)
    rules = [_regular(height, top, gap) for gap in range(1, _MOST_GAP + 1) for top in tops]
    fitting = [rule for rule in rules if _fits(rule, marks, height, is_whole)]
    are_full = all(run % height == 0 for run in (runs if is_whole else runs[:-1]))
    if are_full:
        fitting.append(Grouping(rf"(?P<grid>x{{1,{height}}})"))
    if is_whole:
        may_be_stacked = all(len(part) % height == 0 for part in parts) and not (are_full and len(runs) > 2)
    else:
        may_be_stacked = not fitting and max(runs) > height
    if may_be_stacked:
        fitting.append(_regular(height, 0, 0))
    if len({_rows_of_each(rule, marks) for rule in fitting}) == 1:
        return fitting[0]
    if fitting or not are_alone:
        raise Refusal(UNCLEAR)
    return alone


def _regular(height: int, top: int, gap: int) -> Grouping:
    """After a blank line come `top` lines of separators, and after each grid `gap`."""
    after = rf"(?:,{{{gap}}}|,*(?= |\Z)|,*(?P<odd>))"
    return Grouping(rf" ,{{0,{top}}}|(?P<grid>[x,]{{1,{height}}}+){after}", top=top)


def _fits(rule: Grouping, marks: str, height: int, is_whole: bool) -> bool:
    spans, odd, _ = rule.grids_in(marks[rule.top :], is_last=True)
    return odd is None and all(end - start == height for start, end in (spans if is_whole else spans[:-1]))


def _rows_of_each(rule: Grouping, marks: str) -> tuple[int, ...]:
    """It changes no answer whether an empty row is a grid's first or its last, so only the filled ones count."""
    marks = marks[rule.top :]
    spans, _, _ = rule.grids_in(marks, is_last=True)
    return tuple(marks.count(ROW, start, end) for start, end in spans)


def _of_any_height(marks: str) -> Grouping:
    parts = [part for part in marks.split() if ROW in part]
    if len(parts) > 1 or EMPTY not in marks.strip(EMPTY + BLANK):
        return Grouping(rf"(?P<grid>(?:,{{0,{MAX_SIZE - 1}}}x){{1,{_MOST_ROWS}}})")
    runs = list(map(len, re.findall("x+", marks)))
    if min(runs[:-1]) == max(runs) > 1:  # the last may be cut short
        return Grouping(rf"(?P<grid>x{{1,{_MOST_ROWS}}})")
    raise Refusal(f"{UNCLEAR}, or give the grids' shape, as in {spelled('shape', '3x4')}")
