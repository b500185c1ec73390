"""The hashes that name a solver's version, its build and a revision's copy."""

import os
from hashlib import file_digest, sha256
from pathlib import Path


def is_readable(file: str | Path) -> bool:
    return os.path.isfile(file) and os.access(file, os.R_OK)


def digest(*words: str | Path) -> str:
    """A word that names a file counts by that file's content. Saved runs hold these hashes."""
    hashed = sha256()
    for word in map(str, words):
        if is_readable(word):
            with open(word, "rb") as stream:
                word = file_digest(stream, sha256).hexdigest()
        hashed.update(repr(word).encode())
    return hashed.hexdigest()[:12]
