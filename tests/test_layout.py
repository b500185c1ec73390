"""Imports go one way."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import batch2048


def imported_names(file, package):
    """Also those in functions, and those only for types."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = file.relative_to(package.parent).parts[: -node.level]
            module = node.module.split(".") if node.module else []
            yield from ([*start, *module, alias.name] for alias in node.names)


def part_of(path, package):
    """Its folder. The modules at the top count one by one, since some are below all folders and some above."""
    folder = next(parent for parent in (path, *path.parents) if (parent / "__init__.py").is_file())
    if folder == package:
        return path.relative_to(package).parts[0].removesuffix(".py")
    return folder.relative_to(package).as_posix() + "/"


def circle_in(package):
    """Parts of which each imports the next, or None."""
    importers = TopologicalSorter()
    for file in sorted(package.rglob("*.py")):
        importer = part_of(file, package)
        for top, *rest in imported_names(file, package):
            # The package's own __init__.py is no part: it holds the version, and loads the API on first use.
            if top == package.name and rest and "__init__" not in (importer, rest[0]):
                imported = part_of(package.joinpath(*rest), package)
                if imported != importer:
                    importers.add(imported, importer)
    try:
        importers.prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_no_folders_import_each_other_at_any_remove():
    assert circle_in(Path(batch2048.__file__).parent) is None


def test_a_circle_is_found_wherever_its_imports_stand(tmp_path):
    package = tmp_path / "package"
    files = {
        "__init__.py": "from package.a import one",
        "a/__init__.py": "",
        "a/one.py": "def f():\n    from package.a.b import two",
        "a/b/__init__.py": "",
        "a/b/two.py": "import package.top",
        "top.py": "from package import __version__",
    }
    for name, text in files.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(text)
    assert circle_in(package) is None
    (package / "top.py").write_text("from .a.one import f")
    assert set(circle_in(package)) == {"a/", "a/b/", "top"}
