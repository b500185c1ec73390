"""A summary as plain text."""

import textwrap

from batch2048.analysis.summary import Case, Summary

_BOARD_SHOWN_UP_TO = 200  # characters


def as_text(summary: Summary, brief: bool = False) -> str:
    """`brief` is the verdict of a comparison alone."""
    sections = [summary.headline()]
    for table in summary.tables(brief):
        sections.append(_section(table.title, [table.cells.to_string(index=False), table.note]))
    if not brief:
        sections.append(_section("Slowest", [_line(case) for case in summary.slowest()]))
    sections.append(_section("First rows that are not ok", [_line(case) for case in summary.problems()]))
    title = f"Answers that differ ({summary.tally.disagreeing_rows:,}), smallest board first"
    sections.append(_section(title, [_line(case) + _board(case) for case in summary.disagreements]))
    return "\n\n".join(filter(None, sections))


def _section(title: str, lines: list[str]) -> str:
    return title + "\n" + textwrap.indent("\n".join(filter(None, lines)), "  ") if lines else ""


def _line(case: Case) -> str:
    return f"{case.id}{f' (depth {case.depth})' * bool(case.depth)}: {case.story}"


def _board(case: Case) -> str:
    size = case.board.count("/") + 1
    return "\n  " + (case.board if len(case.board) <= _BOARD_SHOWN_UP_TO else f"(a {size} × {size} board)")
