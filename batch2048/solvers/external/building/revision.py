"""A file as of a git revision, among the other files of that revision. Git is only asked to read.

A partial clone lacks some files' content, and fetches it on demand. Of those, only what the source uses is asked for.
"""

import io
import os
import re
import subprocess
from functools import partial
from pathlib import Path

from batch2048.errors import UserError
from batch2048.solvers.external.building.build import Build
from batch2048.solvers.external.building.cache import cached_folder, digest

# With a ? before those that the clone lacks. A larger file is data, and would only fill the cache.
_LIST_OBJECTS = "rev-list", "--objects", "--no-object-names", "--missing=print", "--filter=blob:limit=16m"
_LINK = b"120000"


def as_of(file: Path, revision: str) -> Path:
    folder = next(parent for parent in file.absolute().parents if parent.is_dir())  # its own may be gone by now
    top = Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n")))
    inside = (file.parent.resolve() / file.name).relative_to(top)
    try:
        named = _git(top, "rev-parse", "--verify", "--end-of-options", revision).decode().strip()
        tree = _git(top, "rev-parse", "--verify", f"{named}^{{tree}}").decode().strip()
    except UserError:
        raise UserError(f"git knows no revision {revision!r} in {top}; a shallow clone may have to fetch it") from None
    try:
        return cached_folder(f"git-{tree}-{digest(f'{inside}:')}", partial(_copy_tree, top, tree, inside)) / inside
    except FileNotFoundError:
        raise UserError(f"{inside} is not in revision {revision}") from None


def _copy_tree(top: Path, tree: str, source: Path, folder: Path) -> None:
    folder = folder.resolve()
    objects = set(_git(top, *_LIST_OBJECTS, tree).split())
    at_hand = {}
    lacking = {}
    for mode, blob, name in re.findall(rb"(\d+) blob (\w+)\t([^\0]+)", _git(top, "ls-tree", "-rz", tree)):
        path = folder / os.fsdecode(name)
        if mode == _LINK or blob in objects:
            at_hand[path] = mode, blob
        elif b"?" + blob in objects:
            lacking[path] = mode, blob
            _make_room(path, folder)
            path.touch()  # so that it can be found
    _write(top, folder, at_hand)
    while used := lacking.keys() & map(Path.resolve, Build(folder / source).files):
        _write(top, folder, {path: lacking.pop(path) for path in used})
    for path in lacking:
        path.unlink()


def _write(top: Path, folder: Path, files: dict[Path, tuple[bytes, bytes]]) -> None:
    contents = io.BytesIO(_git(top, "cat-file", "--batch", text=b"".join(blob + b"\n" for _, blob in files.values())))
    for path, (mode, _) in files.items():
        size = contents.readline().split()[-1]  # each is a line of header, the content and a line break
        if not size.isdigit():
            raise UserError(f"git can't fetch {path.relative_to(folder)}")
        content = contents.read(int(size) + 1)[:-1]
        _make_room(path, folder)
        if mode == _LINK:
            path.symlink_to(os.fsdecode(content))
        else:
            path.write_bytes(content)
            path.chmod(int(mode, 8) & 0o755)


def _make_room(path: Path, folder: Path) -> None:
    if not path.resolve().is_relative_to(folder):
        raise UserError(f"the revision holds {path.relative_to(folder)}, which lies outside it")
    path.parent.mkdir(parents=True, exist_ok=True)


def _git(folder: Path, *words: str, text: bytes = b"") -> bytes:
    # In a git hook, these would make any folder pass for the top of the hook's repository.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(["git", "-C", folder, *words], input=text, capture_output=True, env=environment)
    except FileNotFoundError:
        raise UserError("a revision needs git, which is not installed") from None
    if done.returncode:
        raise UserError("git says: " + done.stderr.decode(errors="replace").strip().partition("\n")[0])
    return done.stdout
