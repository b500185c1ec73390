#!/usr/bin/env python3
"""Write data/ again: the judge's sample and eleven generated boards, with answers, in every format; games; puzzles."""

import tempfile
from pathlib import Path

import players
import pyarrow as pa
import pyarrow.parquet as pq

from batch2048.board.values.names import RESULT_FORMATS
from batch2048.cli import main
from batch2048.results.tables import FileFormat

DATA = Path(__file__).parent.parent / "data"
SAMPLE = {"id": "sample", "depth": 5.0, "board": "2 2 2/4 4 4/8 8 8", "expected": 16}
IN_FOLDER = 3


def write(file: Path, kind: str, table: pa.Table) -> None:
    with file.open("wb") as stream:
        FileFormat(kind).write(stream, table.schema, [table])


def generate(options: str, file: Path) -> None:
    main(["generate", *options.split(), "--answers", "-o", str(file)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        generate("--count 11 --size 2-6 --seed 1 --max-tile 64", Path(scratch, "boards.parquet"))
        boards = pa.Table.from_pylist([SAMPLE, *pq.read_table(Path(scratch, "boards.parquet")).to_pylist()])
    boards = boards.set_column(1, "depth", boards["depth"].cast(pa.string()))  # as a table has it on its way to a file
    for kind in (*RESULT_FORMATS, "judge"):
        write(DATA / f"sample.{kind.replace('judge', 'txt')}", kind, boards)
    (DATA / "tests").mkdir(exist_ok=True)
    for row, record in enumerate(boards[:IN_FOLDER].to_pylist()):
        write(DATA / "tests" / f"{row + 1}.in", "judge", boards[row : row + 1])
        (DATA / "tests" / f"{row + 1}.out").write_text(f"{record['expected']}\n")
    generate("--count 200 --size 4 --seed 1 --played --depth 10", DATA / "games.csv")
    puzzles = DATA / "puzzles" / "puzzles.jsonl"
    puzzles.parent.mkdir(exist_ok=True)
    generate("--count 100 --length 2-6 --distinct --unique-first-move --seed 1", puzzles)
    puzzles.with_name("answers.jsonl").write_text("\n".join(players.answers(puzzles)) + "\n", newline="\n")
