"""The build backend: hatchling, with a hook that puts the bitcode of every entry point into the wheel.

An editable install skips all of that, and compiles on first use.
"""

import importlib
import os
import sys
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from hatchling.build import build_editable, build_sdist, build_wheel, get_requires_for_build_editable
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

if TYPE_CHECKING:
    from batch2048.compiling import EntryPoint

__all__ = ["build_editable", "build_sdist", "build_wheel", "get_requires_for_build_editable"]

ROOT = Path(__file__).resolve().parent.parent
NEVER_IMPORTED = ("matplotlib", "pandas")  # by a module with an entry point; they are slow to install


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = project["dependencies"] + project["optional-dependencies"]["compile"]
    return [need for need in needs if not need.startswith(NEVER_IMPORTED)]


def entry_points() -> Iterator["EntryPoint"]:
    sys.path.insert(0, str(ROOT))
    from batch2048.compiling import EntryPoint

    for file in sorted(ROOT.glob("batch2048/**/*.py")):
        if "\n@entry_point" in file.read_text("utf-8"):
            parts = file.relative_to(ROOT).with_suffix("").parts
            module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
            for value in vars(module).values():
                if isinstance(value, EntryPoint) and value.function.__module__ == module.__name__:
                    yield value


class BitcodeHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.folder = TemporaryDirectory()
        if version == "editable":
            return
        # Each compiles in a process of some 300 MB.
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as threads:
            list(threads.map(self._add, list(entry_points())))
        build_data["force_include"][self.folder.name] = "batch2048/compiling/shipped"
        build_data["pure_python"] = False
        build_data["infer_tag"] = True  # bitcode is bound to this platform and this Python

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()

    def _add(self, entry_point: "EntryPoint") -> None:
        entry_point.bitcode_file().write_in(Path(self.folder.name), entry_point.bitcode())
