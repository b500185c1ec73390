"""This release against another, which is installed in a second environment. Both must give the same answers."""

import json
import sys
from collections import defaultdict
from statistics import geometric_mean, median

import make_sets
import numpy as np

from benchmarks.commands import files_of
from benchmarks.harness import Bench, header, row, spread
from benchmarks.search import HARD

# It runs under either Python, and prints the least CPU time and the answer for each piece of work.
WARM = """
import json, sys, time, numpy as np, batch2048

def measured(call, number=1):
    times = []
    for _ in range(4):
        began = time.process_time()
        for _ in range(number):
            result = call()
        times.append((time.process_time() - began) / number)
    return min(times[1:]), result

found, board = {}, [[2, 2, 4, 0], [0, 8, 0, 0], [16, 0, 0, 128], [0, 0, 0, 1024]]
for file, name, depth in json.loads(sys.argv[1]):
    boards = np.load(file)
    for moves, columns in (("shortest", ["max_tile", "moves"]), ("any", ["max_tile"])):
        seconds, frame = measured(lambda: batch2048.solve_many(boards, depth, jobs=1, moves=moves))
        found[f"{name}, {moves}"] = seconds, frame[columns].to_csv()
found["move"] = measured(lambda: batch2048.move(board, "L"), 50)
seconds, solution = measured(lambda: batch2048.solve(board), 100)
found["solve"] = seconds, solution.moves
seconds, frame = measured(lambda: batch2048.solve_many([board]), 20)
found["solve_many on one board"] = seconds, frame["moves"][0]
print(json.dumps(found))
"""


def releases(bench: Bench) -> None:
    if not bench.other_python:
        return
    sets = [(f"{bench.folder}/{name}.npy", name, make_sets.SETS[name].depth) for name in [*HARD, "easy-dense20"]]
    for file, name, _ in sets:
        np.save(file, bench.boards(name))
    files = files_of(bench, "bulk-classic4")
    commands = {f"a million boards from {kind}": files[kind] for kind in ("csv", "jsonl", "txt")}
    commands["one board, whole command"] = bench.judge_file(bench.boards("hard-classic4")[:1])

    figures: dict[str, list[float]] = defaultdict(list)  # the two releases in turn
    answers: dict[str, object] = {}
    for python in [bench.other_python, sys.executable] * bench.rounds:
        isolated = [python, "-I"]
        found = json.loads(bench.run(*isolated, "-c", WARM, json.dumps(sets)).output)
        for name, path in commands.items():
            cost = bench.run(*isolated, "-m", "batch2048", "solve", path, "-o", bench.folder / "out.csv", "--jobs", 2)
            found[name] = cost.wall, bench.results("max_tile", "moves").to_csv()
            figures[f"{name}: peak MB"].append(cost.megabytes)
        for name, (seconds, answer) in found.items():
            figures[f"{name}: ms"].append(1000 * seconds)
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
