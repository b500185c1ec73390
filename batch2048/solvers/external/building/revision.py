"""A file as of a git revision, among the other files of that revision. Git is only asked to read."""

import io
import os
import re
import subprocess
from functools import partial
from pathlib import Path

from batch2048.errors import UserError
from batch2048.solvers.external.building.cache import cached_folder

_LARGEST_FILE = 2**24  # bytes; a larger one is data, and would only fill the cache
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
    copy = cached_folder(f"git-{tree}", partial(_copy_tree, top, tree)) / inside
    if not copy.is_file():
        raise UserError(f"{inside} is not in revision {revision}")
    return copy


def _copy_tree(top: Path, tree: str, folder: Path) -> None:
    listed = re.findall(rb"(\d+) blob (\w+) +(\d+)\t([^\0]+)", _git(top, "ls-tree", "-rlz", tree))
    files = [
        (mode, blob, int(size), os.fsdecode(name)) for mode, blob, size, name in listed if int(size) <= _LARGEST_FILE
    ]
    contents = io.BytesIO(_git(top, "cat-file", "--batch", text=b"".join(file[1] + b"\n" for file in files)))
    for mode, _, size, name in files:
        contents.readline()  # each is a line of header, the content and a line break
        content = contents.read(size + 1)[:-1]
        path = folder / name
        if not path.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"the revision holds {name}, which lies outside it")
        path.parent.mkdir(parents=True, exist_ok=True)
        if mode == _LINK:
            path.symlink_to(os.fsdecode(content))
        else:
            path.write_bytes(content)
            path.chmod(int(mode, 8) & 0o755)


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
