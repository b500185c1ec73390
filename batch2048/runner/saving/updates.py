"""What a folder of results remembers of each of its files. docs/reference/stored-formats.md describes the format.

A stamp says which input a result was made from. For --update it also holds the hashes of both, and it is written after
the result. So whenever a run is killed, a stamp can at worst fail to match, and its shard is done again.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from batch2048.inputs.sources import Source
from batch2048.results.files import whole_file

Stamp = dict[str, object]

_FILE = ".updates"
_VERSION = 2


class Hashes(NamedTuple):
    of_input: str
    of_result: str | None  # only --update takes it


class Provenance(NamedTuple):
    path: Path
    digest: str
    is_sure: bool  # version 1 has the path only as it was given


class Updates:
    def __init__(self, folder: Path, options: Mapping[str, object], drafts: Path) -> None:
        """The `folder` is absolute, as are the results' paths."""
        self._folder = folder
        self._file = folder / _FILE
        self._options = json.loads(json.dumps({name: value for name, value in options.items() if value}))
        self._stamps: dict[str, Stamp] = {}  # as the run found them
        if self._file.exists():
            for line in self._file.read_bytes().splitlines():
                with suppress(ValueError, LookupError, TypeError):  # a kill may have cut it short
                    stamp = json.loads(line)
                    self._stamps[str(stamp["result"])] = stamp
            with whole_file(self._file, drafts) as stream:  # without those that later ones have replaced
                stream.writelines(_line(stamp) for name, stamp in self._stamps.items() if (folder / name).exists())

    def hashes(self, source: Source, result: Path) -> Hashes | None:
        """If the result was made by --update, from an input of that name and with today's options."""
        stamp = self._stamps.get(self._name_of(result), {})
        hashes = _hashes_in(stamp)
        is_alike = stamp.get("version") in (1, _VERSION) and self._stamp(source, result).items() <= stamp.items()
        return hashes if is_alike and hashes and hashes.of_result else None

    def earlier_folders(self) -> set[Path]:
        """Those that hold stamped results, as seen from the folder of them all."""
        paths = [Path(name) for name in self._stamps]
        return {path.parent for path in paths if not path.anchor and ".." not in path.parts}

    def provenance(self, result: Path) -> Provenance | None:
        """The input that the result was made from, if that is known."""
        stamp = self._stamps.get(self._name_of(result), {})
        hashes = _hashes_in(stamp)
        if not hashes:
            return None
        path = self._folder / str(stamp["source"]) if "source" in stamp else Path(str(stamp.get("input")))
        return Provenance(place_of(path), hashes.of_input, "source" in stamp)

    def add(self, source: Source, result: Path, hashes: Hashes) -> None:
        stamp = {"version": _VERSION, **self._stamp(source, result), "source": self._way_to(source), "sha256": hashes}
        with self._file.open("ab") as file:
            file.write(_line(stamp))

    def _stamp(self, source: Source, result: Path) -> Stamp:
        # A KEY=VALUE folder above the working folder is not in the input's name.
        unnamed = {f"folder {key}": value for key, value in source.partitions.items() if f"{key}=" not in source.origin}
        options = self._options | unnamed
        return {"result": self._name_of(result), "input": source.origin, "options": options}

    def _name_of(self, result: Path) -> str:
        return result.relative_to(self._folder).as_posix()

    def _way_to(self, source: Source) -> str:
        """From the folder of results, so that both may be moved together."""
        assert source.path
        path = place_of(source.path)
        with suppress(ValueError):  # Windows has no way from one drive to another
            path = Path(os.path.relpath(path, self._folder.resolve()))
        return path.as_posix()


def place_of(file: Path) -> Path:
    """Its one absolute path, however its folder is named. A file that is a link stays where the link is."""
    return file.parent.resolve() / file.name


def _hashes_in(stamp: Stamp) -> Hashes | None:
    match stamp.get("sha256"):
        case [str(of_input), str() | None as of_result]:
            return Hashes(of_input, of_result)
    return None


def _line(stamp: Stamp) -> bytes:
    return json.dumps(stamp).encode() + b"\n"
