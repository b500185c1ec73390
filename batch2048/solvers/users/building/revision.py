"""A file as of a git revision, among the other files of that revision. Git is only asked to read.

A partial clone lacks some files' content, and fetches it on demand. Of those, only what the source uses is asked for.
"""

import re
import subprocess
from collections.abc import Collection
from functools import partial
from io import BytesIO
from os import environ, fsdecode
from pathlib import Path

from batch2048.compiling.cache import cached_folder
from batch2048.errors import UserError
from batch2048.solvers.users.building.hashes import digest
from batch2048.solvers.users.building.uses import files_of_source

# With a ? before those that the clone lacks. A larger file is data, and would only fill the cache.
_LIST_OBJECTS = "rev-list", "--objects", "--no-object-names", "--missing=print", "--filter=blob:limit=16m"
_LINK = b"120000"

FETCH_THE_REST = "this is a shallow clone, so run git fetch --unshallow (in GitHub Actions, set fetch-depth: 0)"


class NotInRevision(UserError):
    pass


def as_of(file: Path, revision: str) -> Path:
    """Its copy in the cache."""
    top, inside = place_of(file)
    tree = object_of(top, revision, "tree")
    try:
        return cached_folder(f"git-{tree}-{digest(f'{inside}:')}", partial(_copy_tree, top, tree, inside)) / inside
    except FileNotFoundError:
        raise NotInRevision(f"{inside} is not in revision {revision}") from None


def place_of(file: Path) -> tuple[Path, Path]:
    """The top of its repository, and its path from there."""
    folder = next(filter(Path.is_dir, file.absolute().parents))  # its own may be gone by now
    top = Path(_parsed(folder, "--show-toplevel"))
    return top, (file.parent.resolve() / file.name).relative_to(top)


def object_of(top: Path, revision: str, kind: str) -> str:
    """The hash of its "commit" or its "tree"."""
    try:
        named = _parsed(top, "--verify", "--end-of-options", revision)
        return _parsed(top, f"{named}^{{{kind}}}")
    except UserError:
        advice = f"; {FETCH_THE_REST}" if is_shallow(top) else ""
        raise UserError(f"git knows no revision {revision!r} in {top}{advice}") from None


def is_shallow(top: Path) -> bool:
    return _parsed(top, "--is-shallow-repository") == "true"


def _copy_tree(top: Path, tree: str, source: Path, folder: Path) -> None:
    """Each file is first made empty, so that the source's imports can find one that the clone lacks."""
    folder = folder.resolve()
    objects = set(git(top, *_LIST_OBJECTS, tree).split())
    empty = {}
    for mode, blob, name in re.findall(rb"(\d+) blob (\w+)\t([^\0]+)", git(top, "ls-tree", "-rz", tree)):
        path = folder / fsdecode(name)
        if not path.resolve().is_relative_to(folder):
            raise UserError(f"the revision holds {name!r}, which lies outside it")
        path.parent.mkdir(parents=True, exist_ok=True)
        if mode == _LINK:
            path.symlink_to(fsdecode(git(top, "cat-file", "blob", blob)))
        elif {blob, b"?" + blob} & objects:
            path.touch(int(mode, 8))
            empty[path] = blob

    def fill(paths: Collection[Path]) -> None:
        contents = BytesIO(git(top, "cat-file", "--batch=%(objectsize)", text=b"\n".join(map(empty.pop, paths))))
        for path in paths:
            size = contents.readline()  # then come the content and a line break
            if b"missing" in size:
                raise UserError(f"git can't fetch {path.relative_to(folder)}")
            path.write_bytes(contents.read(int(size) + 1)[:-1])

    fill([path for path in empty if empty[path] in objects])
    while used := empty.keys() & map(Path.resolve, files_of_source(folder / source)):
        fill(used)
    for path in empty:
        path.unlink()


def _parsed(folder: Path, *words: str) -> str:
    return fsdecode(git(folder, "rev-parse", *words)).removesuffix("\n")


def git(folder: Path, *words: str | bytes, text: bytes = b"") -> bytes:
    # In a git hook, these would make any folder pass for the top of the hook's repository.
    environment = {name: value for name, value in environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(["git", "-C", folder, *words], input=text, capture_output=True, env=environment)
    except FileNotFoundError:
        raise UserError("a revision needs git, which is not installed") from None
    if done.returncode:
        raise UserError("git says: " + fsdecode(done.stderr).strip().partition("\n")[0])
    return done.stdout
