"""Whole commands, from file to file."""

import io
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr
from pathlib import Path
from statistics import median

import make_sets
import numpy as np
import pandas as pd

import batch2048
from batch2048.cli import main
from batch2048.compiling.cache import CHOSEN_PLACE, users_place
from benchmarks.harness import COMMAND, Bench, check, header, parent_seconds, replay, row, spread

LONG_DATASET_BOARDS = 3000
SHARDS, ROWS_PER_SHARD = 20, 250_000
DASK_TASKS = 200
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def files_of(bench: Bench, name: str) -> dict[str, Path]:
    """A set in each format, made on first use."""
    files = {kind: bench.folder / f"{name}.{kind}" for kind in ("csv", "jsonl", "txt", "parquet")}
    if not files["csv"].exists():
        make_sets.write_set(name, bench.seed, bench.folder)
        with files["jsonl"].open() as lines:
            frame = pd.DataFrame(map(json.loads, lines))
        frame.to_parquet(files["parquet"])
        frame["board"] = ["/".join(" ".join(map(str, line)) for line in board) for board in frame["board"]]
        frame.to_csv(files["csv"], index=False)
    return files


def repeated(file: Path, times: int) -> Path:
    copies = file.with_stem("repeated")
    with copies.open("wb") as stream:
        stream.writelines([file.read_bytes()] * times)
    return copies


def bulk(bench: Bench) -> None:
    """Wall time and memory of the whole command, summary included, with two jobs."""
    header("to CSV", "wall, s", "share of the baseline's", "peak MB", "at ten times the rows")
    for name in ("bulk-classic4", "easy-dense20"):
        files = files_of(bench, name)
        for file in files.values():  # fills the cache
            bench.solve(file, 2, "--depth", 0)
        rounds = []
        for _ in range(bench.rounds):
            baseline, costs = bench.baseline(files["txt"], 5), {}
            for kind, file in files.items():
                costs[kind] = bench.solve(file, 2)
                check(bench.results("max_tile")["max_tile"], baseline)
            rounds.append((baseline, costs))
        for kind, file in files.items():
            wall = median(own[kind].wall for _, own in rounds)
            megabytes = median(own[kind].megabytes for _, own in rounds)
            shares = spread([own[kind].wall / baseline.wall for baseline, own in rounds], 2)
            tenfold = f"{bench.solve(repeated(file, 10), 2).megabytes:.0f}" if file.name == "bulk-classic4.csv" else ""
            row(f"{name}, {kind}", f"{wall:.1f}", shares, f"{megabytes:.0f}", tenfold)
        row(f"{name}, the baseline", f"{median(baseline.wall for baseline, _ in rounds):.1f}", "", "", "")


def feeding(bench: Bench) -> None:
    """CPU time in a warm parent, which bounds how many workers it can keep busy."""
    header("five million 4 × 4 boards", "parent, µs a board", "percent of the baseline's", "target")
    files, shards = files_of(bench, "bulk-classic4"), bench.folder / "shards"
    names, *lines = files["csv"].read_text().splitlines(keepends=True)
    shards.mkdir()
    for shard in range(SHARDS):
        start = shard * ROWS_PER_SHARD % len(lines)
        (shards / f"{shard}.csv").write_text(names + "".join(lines[start : start + ROWS_PER_SHARD]))
    boards, results = SHARDS * ROWS_PER_SHARD, f"{bench.folder}/results/"
    one_file = repeated(files["csv"], boards // len(lines))
    with dask_cluster(bench.folder) as address:
        cases = {
            "one CSV file": (5, [one_file, "-o", bench.folder / "out.csv", "--jobs", 2]),
            f"{SHARDS} shards into a folder": (1, [shards, "-o", results, "--jobs", 2]),
            "the same on Dask": (1, [shards, "-o", results, "--scheduler", address]),
        }
        main(["solve", str(files["csv"]), "-o", results, "--quiet", "--scheduler", address])
        each: dict[str, list[float]] = {name: [] for name in ("baseline", *cases)}
        for _ in range(bench.rounds):
            each["baseline"].append(bench.baseline(files["txt"], 5).cpu / len(lines))
            for name, (_, arguments) in cases.items():
                each[name].append(seconds_in_parent(arguments) / boards)
        for name, (target, _) in cases.items():
            percents = list(100 * np.divide(each[name], each["baseline"]))
            row(name, f"{1e6 * median(each[name]):.3f}", spread(percents, 2), target)
        print(f"\nAn empty Dask task costs the parent {1e3 * dask_task_seconds(address):.1f} ms.")
    shutil.rmtree(results)


def seconds_in_parent(arguments: list) -> float:
    """With the summary, which is not shown."""
    with redirect_stderr(io.StringIO()) as said:
        seconds, status = parent_seconds(lambda: main(["solve", *map(str, arguments)]))
    if status:
        sys.exit(f"solve {arguments} failed:\n{said.getvalue()}")
    return seconds


def dask_task_seconds(address: str) -> float:
    from batch2048.pool.cluster import Cluster
    from batch2048.pool.tasks import Call

    def run_tasks() -> None:
        for _ in range(DASK_TASKS):
            pool.submit(0, Call(int))
            while not pool.finished(1):
                pass

    pool = Cluster(address)
    try:
        return parent_seconds(run_tasks)[0] / DASK_TASKS
    finally:
        pool.close(True)


@contextmanager
def dask_cluster(folder: Path) -> Iterator[str]:
    """A scheduler and two workers, each in a process of its own."""
    import distributed

    def start(*arguments: str) -> None:
        command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", "dask.json", *LOOPBACK]
        process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)

    with ExitStack() as stack:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        with distributed.Client(scheduler_file=str(folder / "dask.json"), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address


def start(bench: Bench) -> None:
    header("one small board, whole command", "wall, s", "times", "of", "target")
    file = bench.judge_file(bench.boards("hard-classic4")[:1])
    for command, module, target in ((["judge"], "numpy", 2.5), (["solve", file], "pandas", 1.5)):
        bench.run(*COMMAND, *command, stdin=file)
        walls, ratios = [], []
        for _ in range(3 * bench.rounds):
            walls.append(bench.run(*COMMAND, *command, stdin=file).wall)
            ratios.append(walls[-1] / bench.run(sys.executable, "-c", f"import {module}").wall)
        row(f"`{command[0]}`", f"{median(walls):.2f}", spread(ratios, 2), f"`import {module}`", target)
    cache = bench.folder / "empty-cache" / "batch2048"
    cache.mkdir(parents=True)
    for place in (Path(batch2048.__file__).with_name("__pycache__"), users_place()):
        for bitcode in place.glob("*.bitcode-*.cached") if place else ():  # as a wheel ships it
            shutil.copytree(bitcode, cache / bitcode.name, dirs_exist_ok=True)
    cold, warm = (bench.solve(file, 1, env={CHOSEN_PLACE: str(cache.parent)}).wall for _ in range(2))
    row("the first `solve`", f"{cold:.2f}", f"{cold / warm:.2f}", "the second", 3)


def many_files(bench: Bench) -> None:
    header("files of ten boards", "100, s", "1,000, s", "times")
    names, *lines = files_of(bench, "bulk-classic4")["csv"].read_text().splitlines(keepends=True)
    files = [bench.folder / "many" / f"{number}.csv" for number in range(1000)]
    files[0].parent.mkdir()
    for number, file in enumerate(files):
        file.write_text(names + "".join(lines[10 * number : 10 * number + 10]))
    for label, output in (("to one file", bench.folder / "out.csv"), ("into a folder", f"{bench.folder}/results/")):
        few, many = np.transpose(
            [
                [bench.run(*COMMAND, "solve", *files[:count], "-o", output, "--jobs", 2).wall for count in (100, 1000)]
                for _ in range(bench.rounds)
            ]
        )
        row(label, f"{median(few):.1f}", f"{median(many):.1f}", spread(list(many / few)))


def puzzles(bench: Bench) -> None:
    header("puzzle sets, whole command", "wall, s", "peak MB")
    made, answers = bench.folder / "puzzles.csv", bench.folder / "answers.csv"
    wanted = "--count 2000 --size 4-5 --length 2-8 --distinct --unique-first-move"
    generate = ["generate", *wanted.split(), "--seed", bench.seed, "-o", made]
    bench.run(*COMMAND, *generate)
    solutions = pd.read_csv(made, usecols=["id", "expected_moves"]).rename(columns={"expected_moves": "moves"})
    pd.concat([solutions] * 500).to_csv(answers, index=False)
    grade = ["grade", made, answers, "--by", "length", "-o", bench.folder / "graded.csv"]
    commands: dict[str, list] = {f"`generate {wanted}`": generate, "`grade` a million answers, `--by length`": grade}
    bench.run(*COMMAND, "grade", made, answers)  # fills the cache
    for name, command in commands.items():
        costs = [bench.run(*COMMAND, *command) for _ in range(bench.rounds)]
        row(name, spread([cost.wall for cost in costs]), f"{median(cost.megabytes for cost in costs):.0f}")


def parallel(bench: Bench) -> None:
    """Wall time of the whole command."""
    header("two jobs against one", "one job, s", "speed-up", "target")
    rng = np.random.default_rng(bench.seed)
    boards = 2 << rng.integers(10, size=(LONG_DATASET_BOARDS, 20, 20))
    long = bench.judge_file(boards).rename(bench.folder / "long.txt")
    copy = f"'{bench.contest}' 10 < '{bench.judge_file(bench.boards('hard-dense20'))}' > /dev/null"
    theirs, ours, alone = [], [], []
    for _ in range(bench.rounds):
        theirs.append(2 * bench.run("sh", "-c", copy).wall / bench.run("sh", "-c", f"{copy} & {copy}; wait").wall)
        alone.append(bench.solve(long, 1, "--depth", 10).wall)
        first = bench.results("max_tile", "moves")
        ours.append(alone[-1] / bench.solve(long, 2, "--depth", 10).wall)
        if not first.equals(bench.results("max_tile", "moves")):
            sys.exit("two jobs changed an answer")
    replay(boards, first)
    row("two copies of the baseline", "", spread(theirs, 2), "")
    row(
        f"{LONG_DATASET_BOARDS:,} full 20 × 20 boards, depth 10",
        f"{median(alone):.1f}",
        spread(ours, 2),
        f"{0.9 * median(theirs):.2f}",
    )


PARTS = [bulk, feeding, start, many_files, puzzles, parallel]
