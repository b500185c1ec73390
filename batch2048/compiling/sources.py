"""Hashes of source files."""

import os
import re
from functools import cache
from glob import glob
from importlib.util import source_hash  # spares a run the import of hashlib

PACKAGE = os.path.dirname(os.path.dirname(__file__))

_IMPORT = re.compile(r"^ *(?:from|import) batch2048([\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


@cache
def source_digest() -> str:
    """A hash of the whole package, the same on every system."""
    import hashlib

    names = sorted(glob("**/*.py", root_dir=PACKAGE, recursive=True), key=lambda name: name.split(os.sep))
    text = "".join(_text(os.path.join(PACKAGE, name)) for name in names)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def digest_with_imports(file: str) -> bytes | None:
    """A hash of the file and of all that it imports from the package, at any remove. None without source."""
    files = [file]
    try:
        for importer in files:  # grows meanwhile
            files += [imported for imported in _imports(importer) if imported not in files]
    except (OSError, UnicodeError):
        return None
    return source_hash("\0".join(map(_text, files)).encode())


@cache
def _text(file: str) -> str:
    with open(file, encoding="utf-8") as source:
        return source.read()


@cache
def _imports(file: str) -> list[str]:
    """The package's own __init__.py is left out: it leads to every module, and defines nothing to compile."""
    candidates = []
    for module, names in _IMPORT.findall(_text(file)):
        path = PACKAGE + module.replace(".", os.sep)
        if os.path.isdir(path):  # then the names may be modules too
            candidates += [os.path.join(path, name) for name in re.findall(r"\w+", names)]
        if module:
            candidates.append(path)
    files = (os.path.join(path, "__init__.py") if os.path.isdir(path) else f"{path}.py" for path in candidates)
    return list(dict.fromkeys(filter(os.path.isfile, files)))
