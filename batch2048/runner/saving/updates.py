"""What --update remembers of each result file in a folder. docs/long-runs.md describes the format.

A stamp holds the hashes of both the input and the result, and is written after the result. So whenever a run is
killed, a stamp can at worst fail to match, and its shard is solved again.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from batch2048.results.files import whole_file

Stamp = dict[str, Any]

_FILE = ".updates"
_VERSION = 1


class Updates:
    def __init__(self, folder: Path, options: dict[str, Any], drafts: Path) -> None:
        self._folder, self._file = folder, folder / _FILE
        self._options = json.loads(json.dumps({name: value for name, value in options.items() if value}))
        self._stamps: dict[str, Stamp] = {}
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            with suppress(ValueError, LookupError, TypeError):  # a kill may have cut it short
                stamp = json.loads(line)
                self._stamps[stamp["result"]] = stamp
        with whole_file(self._file, drafts) as stream:  # without those that later ones have replaced
            stream.writelines(map(_line, self._stamps.values()))

    def hashes(self, origin: str, result: Path) -> Any:
        """Of the input and the result, if that was made from an input of that name with today's options."""
        wanted = self._stamp(origin, result)
        stamp = self._stamps.get(wanted["result"], {})
        return stamp.get("sha256") if wanted.items() <= stamp.items() else None

    def add(self, origin: str, result: Path, hashes: list[str]) -> None:
        with self._file.open("ab") as file:
            file.write(_line(self._stamp(origin, result) | {"sha256": hashes}))

    def _stamp(self, origin: str, result: Path) -> Stamp:
        name = result.relative_to(self._folder).as_posix()
        return {"version": _VERSION, "result": name, "input": origin, "options": self._options}


def _line(stamp: Stamp) -> bytes:
    return json.dumps(stamp).encode() + b"\n"
