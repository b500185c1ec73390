"""Boards as prompts and terminals draw them: in frames, with bars between cells and dots for empty ones."""

import re

_BARS = str.maketrans("│┃║", "|||")
_FRAME_LINE = re.compile(r"(?m)^(?=.*(--|==|__|\+-|[─━═]))[-+=_|: \t\u2500-\u257f]+(?=\r?$)")
_ROW = re.compile(r"[^\r\n/;]+")
_EMPTY_CELL = re.compile(r"(?<![^\s,/;|\[(])[-._·](?![^\s,/;|\])])")
_FRAMED = re.compile(r'(?m)[^|│┃║"]*?^ *[-+=┌┏╔╭][^\w\n]{3,}+\n *[|│┃║][^a-zA-Z\n]*$')  # a table's frame holds names


def is_framed(start: str) -> bool:
    return bool(_FRAMED.match(start))


def is_picture(start: str) -> bool:
    """Without a frame, it has dots, but no letter and no line of dashes such as Markdown has."""
    return is_framed(start) or bool(_EMPTY_CELL.search(start) and not re.search(r"[^\W\d_]|--", start))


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
