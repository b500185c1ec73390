"""Boards as prompts and terminals draw them: in frames, with bars between cells and dots for empty ones."""

import re

EMPTY_MARKS = ("-", ".", "_", "·")

_BARS = str.maketrans("│┃║", "|||")
_FRAME_LINE = re.compile(r"(?m)^(?=.*(--|==|__|\+-|[─━═]))[-+=_|: \t\u2500-\u257f]+(?=\r?$)")
_ROW = re.compile(r"[^\r\n/;]+")
_EMPTY_CELL = re.compile(rf"(?<![^\s,/;|\[(])[{''.join(EMPTY_MARKS)}](?![^\s,/;|\])])")
_FRAMED = re.compile(r'(?m)[^|│┃║"]*?^ *[-+=┌┏╔╭][^\w\n]{3,}+\n *[|│┃║][^a-zA-Z\n]*$')  # a table's frame holds names
_PRINTED = re.compile(r"(?m)^[^\[\]\n]*+\[{2,3}[\d .,]++\],?\r?\n *\[[\d .,]++\]")
_AROUND_PRINTED = re.compile(r"(?m)^[^\[\r\n]++(?=\[\[)|(?<=\]\])(, *dtype=[\w.]+)?\)")
_BRACKETS = str.maketrans("[],", "   ")


def is_framed(start: str) -> bool:
    return bool(_FRAMED.match(start))


def is_printed(start: str) -> bool:
    """Whether it has boards as NumPy or `pprint` prints them, a row to a line.

    After a quote, they may be in a table's cell.
    """
    return bool(_PRINTED.search(start.partition('"')[0]))


def unbracketed(text: str) -> str:
    """Printed boards as plain rows of numbers."""
    return _AROUND_PRINTED.sub("", text).translate(_BRACKETS)


def undrawn(text: str) -> str:
    """As plain rows of numbers. A line of a frame becomes a remark, so that the others keep their numbers."""
    text = _FRAME_LINE.sub("#", text.translate(_BARS))
    if "|" in text and not _ROW.fullmatch(text):  # or else it is the bars that end the rows
        text = _ROW.sub(_without_bars, text)
    return _EMPTY_CELL.sub("0", text) if re.search(r"\d", text) else text  # dashes alone say that there is no board


def _without_bars(row: re.Match[str]) -> str:
    cells = [cell.split() for cell in row[0].strip().removeprefix("|").removesuffix("|").split("|")]
    if "|" not in row[0] or max(map(len, cells)) > 1:
        return row[0].strip(" |")
    return " ".join(cell[0] if cell else "0" for cell in cells)
