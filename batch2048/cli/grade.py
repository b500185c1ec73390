"""Grade answers, such as a model's, against the exact solutions of their boards.

examples:
  batch2048 grade data/puzzles/puzzles.jsonl data/puzzles/answers.jsonl --by length --by player --html page.html
  batch2048 grade test.jsonl replies.jsonl --answer-column moves=reply --extract --pass-at 1,4
  batch2048 grade boards.csv replies.csv --answer-column moves=reply -o graded.csv
"""

from argparse import Namespace
from contextlib import closing

from batch2048.board.values.names import RESULT_FORMATS
from batch2048.cli.arguments import Parser, output
from batch2048.cli.documents import add_documents, deliver, document_paths
from batch2048.errors import UserError
from batch2048.inputs.layout.reading import Reading
from batch2048.puzzles.grading.options import GradeOptions
from batch2048.runner.options import Options


def add_arguments(parser: Parser) -> None:
    parser.add_positional("boards BOARDS", "any input of solve")
    parser.add_positional("answers ANSWERS", "records with an id, and moves, max_tile or both; a folder of them; or -")
    parser.add_option("-o --output FILE", "write a row for each answer: .csv, .tsv, .jsonl, .json or .parquet")
    parser.add_declared(GradeOptions)
    add_documents(parser)
    parser.add_declared(
        Options,
        "depth",
        "target",
        "time_limit",
        "jobs",
        "quiet",
        target="the task is to make that tile, or to merge all into one",
        time_limit="for solving each board (default: none)",
    )
    parser.add_declared(Reading)


def run(arguments: Namespace) -> int:
    from tempfile import TemporaryDirectory

    from batch2048.pool.spill import spill
    from batch2048.puzzles.grading.header import Header
    from batch2048.puzzles.grading.rows import Grading
    from batch2048.puzzles.grading.scores import Scores
    from batch2048.results.contents import GRADED_ROWS
    from batch2048.results.files import OutputFile, check_writable, output_format, whole_file

    if arguments.boards == arguments.answers == "-":
        raise UserError("standard input can be read only once")
    path = output(arguments.output or "-")
    file_format = output_format(path, RESULT_FORMATS)
    grading = Grading(arguments.boards, arguments.answers, vars(arguments))
    check_writable(OutputFile(path, GRADED_ROWS), *document_paths(arguments), inputs=grading.files())

    scores = Scores(grading.options, grading.of_boards)
    header = Header(typed=file_format.has_types)
    # The rows wait on disk, since a file's header must name all their columns, and a late answer may bring a refusal.
    with closing(grading.rows(keeps_columns=bool(arguments.output))) as blocks, TemporaryDirectory() as folder:
        waiting = []
        for graded in blocks:
            scores.add(graded.table, graded.groups, graded.rows, graded.boards)
            if arguments.output:
                header.add(graded.table, graded.input_types)
                waiting.append(spill(graded.table, folder))
        if arguments.output:
            tables = (header.filled(rows.take()) for rows in waiting)
            with whole_file(path) as stream:
                file_format.write(stream, header.schema(), tables)
    return deliver(scores.document(grading.attempts), arguments, "grade", [arguments.boards, arguments.answers])
