"""--html, --json and --markdown, for the commands that end in a document."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from batch2048.cli.arguments import Parser
from batch2048.cli.streams import say
from batch2048.errors import UserError
from batch2048.options import Group

if TYPE_CHECKING:
    from batch2048.reports.document import Document

STANDARD_OUTPUT = Path("/dev/stdout")
_FORMATS = {
    "html": "also write a page with charts and boards",
    "json": "also write the summary for a program",
    "markdown": "also write the summary for a pull request",
}


def add_documents(parser: Parser) -> None:
    for name, purpose in _FORMATS.items():
        parser.add_option(f"--{name} FILE", purpose, file_or_standard_output, Group.DOCUMENTS)


def add_by(parser: Parser, other_column: str) -> None:
    meaning = f"a table with a row for each value of a result column, {other_column} or length; repeatable"
    parser.add_option("--by COLUMN", meaning, group=Group.DOCUMENTS, action="append", default=[])


def file_or_standard_output(given: object) -> Path:
    return STANDARD_OUTPUT if given == "-" else Path(str(given))


def document_paths(arguments: Namespace) -> list[Path]:
    """The files to be written, so that they can be checked before any work."""
    if _standard_outputs(arguments) > 1:
        raise UserError("only one output can go to standard output; give the others a file")
    return [path for name in (*_FORMATS, "verdicts") if (path := vars(arguments).get(name))]


def deliver(document: "Document", arguments: Namespace, command: str, inputs: Sequence[str]) -> int:
    """Writes the files and only then prints, since the reader of what is printed may be gone. Returns the exit code."""
    from batch2048.reports.document.data import as_json
    from batch2048.reports.document.markdown import as_markdown
    from batch2048.reports.document.terminal import as_text

    title = f"batch2048 {command}: " + ", ".join(Path(name).name or name for name in inputs)[:200]
    if arguments.html:
        from batch2048.reports.document.page import as_html  # matplotlib is slow to import

        _write(arguments.html, as_html(document, title))
    if arguments.json:
        _write(arguments.json, as_json(document, command))
    if arguments.markdown:
        _write(arguments.markdown, as_markdown(document, title))
    if not vars(arguments).get("quiet"):
        say(as_text(document), sys.stderr if _standard_outputs(arguments) else sys.stdout)
    return 0 if document.data["passed"] else 1


def _standard_outputs(arguments: Namespace) -> int:
    given = map(vars(arguments).get, (*_FORMATS, "verdicts", "output"))
    return sum(file_or_standard_output(str(path)) == STANDARD_OUTPUT for path in given)


def _write(path: Path, text: str) -> None:
    from batch2048.results.files import whole_file

    with whole_file(path) as stream:
        stream.write(text.encode())
