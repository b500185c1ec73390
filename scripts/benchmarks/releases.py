"""This release against another, which is installed in a second environment. Both must give the same answers."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import geometric_mean, median

import make_sets
import numpy as np

from benchmarks.commands import files_of
from benchmarks.harness import Bench, header, row, spread
from benchmarks.search import HARD

# A machine can change its speed from one second to the next, so warm calls take many short turns.
TURNS_PER_ROUND = 8

# It runs under either Python. For each line of its input, it prints the CPU time of a call, and the answer.
WARM = """
import json, os, sys, time, numpy as np, batch2048

if sys.platform == "linux":  # both on one core, since cores differ in speed too
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
board = [[2, 2, 4, 0], [0, 8, 0, 0], [16, 0, 0, 128], [0, 0, 0, 1024]]
sets = np.load(sys.argv[1])
for line in sys.stdin:
    name, call, number, answer = json.loads(line)
    boards = sets.get(name.split(",")[0])
    call = eval(f"lambda: {call}")
    began = time.process_time()
    for _ in range(number):
        result = call()
    print(json.dumps([(time.process_time() - began) / number, eval(answer)]), flush=True)
"""
SETS = [*HARD, "easy-dense20"]
CALLS = [  # a name, the call, how often a turn makes it, and its answer
    *(
        (
            f"{name}, {moves}",
            f"batch2048.solve_many(boards, {make_sets.SETS[name].depth}, jobs=1, moves={moves!r})",
            1,
            f"result[{columns}].to_csv()",
        )
        for name in SETS
        for moves, columns in (("shortest", ["max_tile", "moves"]), ("any", ["max_tile"]))
    ),
    ("move", "batch2048.move(board, 'L')", 200, "result"),
    ("solve", "batch2048.solve(board)", 1000, "result.moves"),
    ("solve_many on one board", "batch2048.solve_many([board])", 30, "result['moves'][0]"),
]

Measurement = tuple[str, float, object]  # what was measured, the figure, and the answer


def warm_calls(bench: Bench, pythons: list[str]) -> Iterator[Measurement]:
    file = bench.folder / "sets.npz"
    np.savez(file, **{name: bench.boards(name) for name in SETS})
    with ExitStack() as stack:
        commands = [[python, "-I", "-c", WARM, str(file)] for python in pythons]
        pipe = subprocess.PIPE
        sides = [stack.enter_context(subprocess.Popen(each, stdin=pipe, stdout=pipe, text=True)) for each in commands]
        for call in CALLS:
            for turn in range(1 + TURNS_PER_ROUND * bench.rounds):
                for side in sides:
                    assert side.stdin and side.stdout
                    print(json.dumps(call), file=side.stdin, flush=True)
                    seconds, answer = json.loads(side.stdout.readline())
                    if turn:  # the first warms up
                        yield f"{call[0]}: ms", 1000 * seconds, answer


def whole_commands(bench: Bench, pythons: list[str]) -> Iterator[Measurement]:
    files = files_of(bench, "bulk-classic4")
    inputs = {f"a million boards from {kind}": files[kind] for kind in ("csv", "jsonl", "txt")}
    inputs["one board, whole command"] = bench.judge_file(bench.boards("hard-classic4")[:1])
    for name, path in inputs.items():
        for python in pythons * bench.rounds:
            cost = bench.run(
                python, "-I", "-m", "batch2048", "solve", path, "-o", bench.folder / "out.csv", "--jobs", 2
            )
            yield f"{name}: ms", 1000 * cost.wall, bench.results("max_tile", "moves").to_csv()
            yield f"{name}: peak MB", cost.megabytes, None


def releases(bench: Bench) -> None:
    if not bench.other_python:
        return
    figures: dict[str, list[float]] = defaultdict(list)  # the two releases in turn
    answers: dict[str, object] = {}
    for measure in (warm_calls, whole_commands):
        for name, figure, answer in measure(bench, [bench.other_python, sys.executable]):
            figures[name].append(figure)
            if answers.setdefault(name, answer) != answer:
                sys.exit(f"the releases differ on {name}")

    header("work", "the other release", "this one", "the other's over this one's")
    ratios = {name: list(np.divide(values[::2], values[1::2])) for name, values in figures.items()}
    for name, values in figures.items():
        row(name, f"{median(values[::2]):.4g}", f"{median(values[1::2]):.4g}", spread(ratios[name], 2))
    for moves in ("shortest", "any"):
        mean = geometric_mean(median(ratios[f"{name}, {moves}: ms"]) for name in HARD)
        row(f"geometric mean of hard-*, {moves}", "", "", f"{mean:.2f}")


PARTS = [releases]
