"""The environment of a source's builds and runs. It is a list of what may pass, since any name may hold a secret."""

import os
from pathlib import Path

from batch2048.solvers.users.building.languages import Language

_FOLDER_LISTS = "PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"
_FOR_EVERY_LANGUAGE = (
    *("HOME", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "TZ"),
    *("SDKROOT", "DEVELOPER_DIR"),  # Apple's compilers
    *("ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"),  # managers of toolchains
)


def environment_of(language: Language) -> tuple[tuple[str, str], ...]:
    variables = {"ONLINE_JUDGE": "1"}
    for name in (*_FOR_EVERY_LANGUAGE, *language.toolchain):
        if name in os.environ:
            variables[name] = os.environ[name]
    for name in (*_FOLDER_LISTS, *language.search_path):
        if os.environ.get(name):  # a run starts in another folder, where a relative path would lead nowhere
            folders = os.environ[name].split(os.pathsep)
            variables[name] = os.pathsep.join(str(Path(folder).absolute()) for folder in folders)
    return tuple(variables.items())
