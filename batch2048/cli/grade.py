"""Grade answers, such as a model's, against the exact solutions of their boards.

examples:
  batch2048 grade data/puzzles/puzzles.jsonl data/puzzles/answers.jsonl --by length --by player --html page.html
  batch2048 grade test.jsonl replies.jsonl --answer-column moves=reply --extract --model model --pass-at 1,4
  batch2048 grade boards.csv replies.csv --answer-column moves=reply -o graded.csv
"""

from argparse import Namespace
from contextlib import closing

from batch2048.board.values.names import ANSWER_ROLES, RESULT_FORMATS
from batch2048.cli.arguments import Parser, output
from batch2048.cli.documents import add_documents, deliver, document_paths
from batch2048.errors import UserError
from batch2048.inputs.layout.reading import Reading
from batch2048.options import Group, names_of, one_of
from batch2048.runner.options import Options


def add_arguments(parser: Parser) -> None:
    add = parser.add_option
    parser.add_positional("boards BOARDS", "any input of solve")
    parser.add_positional("answers ANSWERS", "records with an id, and moves, max_tile or both; a folder of them; or -")
    add("-o --output FILE", "write a row for each answer: .csv, .tsv, .jsonl, .json or .parquet")
    add(
        "--by COLUMN",
        "the accuracy for each value of a column of either file, or of length, size or depth; repeatable",
        action="append",
        default=[],
    )
    parser.add_argument(
        "--extract", action="store_true", help="moves holds a model's whole reply, or a list of replies"
    )
    add("--model COLUMN", "grade each value of that column of ANSWERS on all boards, and compare them")
    add("--pass-at K[,K...]", "the chance that one of K samples for a board is right (default: 1)")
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
    add(
        "--answer-format FORMAT",
        "csv, tsv, jsonl, json or parquet (default: by the extension of ANSWERS)",
        one_of(RESULT_FORMATS),
        Group.READING,
    )
    add("--answer-records PATH", "in a .json file, the answers are the list at that path")
    add(
        "--answer-column ROLE=NAME",
        "that column of ANSWERS is the id, moves or max_tile; in JSON, NAME may be a path; repeatable",
        action="append",
        default=[],
    )
    parser.add_declared(Reading)


def run(arguments: Namespace) -> int:
    from tempfile import TemporaryDirectory

    import pyarrow as pa

    from batch2048.inputs.dataset import Dataset
    from batch2048.inputs.sources import sources_of
    from batch2048.pool.spill import spill
    from batch2048.puzzles.grading.answers import AnswerFile
    from batch2048.puzzles.grading.models import draws_of
    from batch2048.puzzles.grading.rows import graded_rows
    from batch2048.puzzles.grading.scores import Scores
    from batch2048.results.files import check_writable, output_format, whole_file

    if arguments.boards == arguments.answers == "-":
        raise UserError("standard input can be read only once")
    reading = Reading.of(vars(arguments), keep=arguments.by)
    path = output(arguments.output or "-")
    file_format = output_format(path, RESULT_FORMATS)
    scores = Scores(arguments.by, arguments.model, draws_of(arguments.pass_at))
    boards = Dataset(sources_of(arguments.boards, reading.format), reading)
    columns = names_of(ANSWER_ROLES, "moves=reply")(arguments.answer_column)
    answers = AnswerFile(
        arguments.answers, arguments.answer_format, columns, arguments.answer_records, arguments.extract, reading
    )
    inputs = [file for source in (*boards.sources, *answers.sources) for file in source.files()]
    check_writable(path, *document_paths(arguments), inputs=inputs)

    options = Options.of(vars(arguments))
    blocks = graded_rows(boards, answers, options, arguments.by, arguments.model, options.quiet)
    # The rows wait on disk, since any JSON record may bring a new column, and a file's header must name them all.
    with closing(blocks), TemporaryDirectory() as folder:
        schema = pa.schema([])
        waiting = []
        for graded in blocks:
            scores.add(*graded)
            if arguments.output:
                schema = pa.unify_schemas([schema, graded.table.schema])
                waiting.append(spill(graded.table, folder))
        if arguments.output:
            tables = (
                pa.concat_tables([schema.empty_table(), rows.load()], promote_options="default") for rows in waiting
            )
            with whole_file(path) as stream:
                file_format.write(stream, schema, tables)
    return deliver(scores.document(), arguments, "grade", [arguments.boards, arguments.answers])
