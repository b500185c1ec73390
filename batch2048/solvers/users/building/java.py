"""Java wants a file named after its public class, and is started by a class's name. A judge's files are neither."""

import re
from pathlib import Path
from typing import NamedTuple

_NO_CODE = re.compile(r'''//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*\'''', re.DOTALL)
_OUTLINE = re.compile(
    r"(?P<public>\bpublic\s+(?:(?:final|abstract|strictfp|sealed)\s+)*)?"
    r"(?<![.\w])(?:class|interface|enum|record)\s+(?P<name>[\w$]+)|(?P<main>\bvoid\s+main\s*\()|[{}]"
)


class Outline(NamedTuple):
    root: Path  # the folder where its package starts
    copy: str  # what javac wants the file to be called
    main: str  # the class that has `main`


def outline(source: Path) -> Outline:
    code = _NO_CODE.sub(" ", source.read_text("utf-8", "replace"))
    public = source.stem
    declared = ""
    mains = []
    around: list[str] = []  # for each open brace, the class that it opens, or ""
    for token in _OUTLINE.finditer(code):
        if token["name"]:
            declared = token["name"]
            if token["public"] and not around:
                public = declared
        elif token["main"]:
            mains.append("$".join(filter(None, around)))
        elif token[0] == "{":
            around.append(declared)
            declared = ""
        elif around:
            around.pop()
    main = next((name for name in (public, "Main", *mains) if name in mains), "") or public
    package = "".join(re.findall(r"\bpackage\s+([\w.]+)\s*;", code))
    root = str(source.parent).removesuffix("/" + package.replace(".", "/"))
    return Outline(Path(root or "/"), f"{public}.java", f"{package}.{main}".lstrip("."))
