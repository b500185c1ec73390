"""The files that a summary goes to, for the commands that end in one."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from batch2048.cli.arguments import Parser
from batch2048.cli.streams import say
from batch2048.errors import UserError
from batch2048.options import Declared, Group, option

if TYPE_CHECKING:
    from batch2048.reports.document import Document
    from batch2048.results.files import OutputFile

STANDARD_OUTPUT = Path("/dev/stdout")


def file_or_standard_output(given: object) -> Path:
    return STANDARD_OUTPUT if given == "-" else Path(str(given))


def _file_option(flag: str, meaning: str) -> Path | None:
    return option(f"{flag} FILE", meaning, file_or_standard_output, group=Group.DOCUMENTS)


@dataclass(frozen=True)
class Documents(Declared):
    html: Path | None = _file_option("--html", "also write a page with charts and boards")
    json: Path | None = _file_option("--json", "also write the summary for a program")
    markdown: Path | None = _file_option("--markdown", "also write the summary for a pull request")
    verdicts: Path | None = _file_option("--verdicts", "write a CSV table of AC, WA, TLE and so on")


def add_documents(parser: Parser) -> None:
    """Only a comparison has verdicts."""
    parser.add_declared(Documents, "html", "json", "markdown")


def add_by(parser: Parser, other_column: str) -> None:
    meaning = f"a table with a row for each value of a result column, {other_column} or length; repeatable"
    parser.add_option("--by COLUMN", meaning, group=Group.DOCUMENTS, action="append", default=[])


def document_paths(arguments: Namespace) -> "list[OutputFile]":
    """The files to be written, so that they can be checked before any work."""
    from batch2048.results import contents
    from batch2048.results.files import OutputFile

    if _standard_outputs(arguments) > 1:
        raise UserError("only one output can go to standard output; give the others a file")
    files = Documents.of(vars(arguments))
    outputs = [
        OutputFile(files.html, contents.PAGE),
        OutputFile(files.json, contents.JSON_SUMMARY),
        OutputFile(files.markdown, contents.MARKDOWN_SUMMARY),
        OutputFile(files.verdicts, contents.VERDICTS),
    ]
    return [output for output in outputs if output.path]


def deliver(document: "Document", arguments: Namespace, command: str, inputs: Sequence[str]) -> int:
    """Writes the files and only then prints, since the reader of what is printed may be gone. Returns the exit code."""
    from batch2048.reports.document.terminal import as_text

    write_documents(document, arguments, command, inputs)
    if not vars(arguments).get("quiet"):
        say(as_text(document), sys.stderr if _standard_outputs(arguments) else sys.stdout)
    return 0 if document.data["passed"] else 1


def write_documents(document: "Document", arguments: Namespace, command: str, inputs: Sequence[str]) -> None:
    """Each format is imported only if it is asked for, since some are slow to load."""
    files = Documents.of(vars(arguments))
    title = f"batch2048 {command}: " + ", ".join(Path(name).name or name for name in inputs)[:200]
    if files.html:
        from batch2048.reports.document.page import as_html

        _write(files.html, as_html(document, title))
    if files.json:
        from batch2048.reports.document.data import as_json

        _write(files.json, as_json(document, command))
    if files.markdown:
        from batch2048.reports.document.markdown import as_markdown

        _write(files.markdown, as_markdown(document, title))


def _standard_outputs(arguments: Namespace) -> int:
    rows = file_or_standard_output(vars(arguments).get("output"))
    return [rows, *astuple(Documents.of(vars(arguments)))].count(STANDARD_OUTPUT)


def _write(path: Path, text: str) -> None:
    from batch2048.results.files import whole_file

    with whole_file(path) as stream:
        stream.write(text.encode())
