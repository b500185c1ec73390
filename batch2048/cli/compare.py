"""Run several solvers on the same boards, and say which is right and which is faster.

examples:
  batch2048 compare boards.csv --solver sol.cpp@v1.0..HEAD --html history.html
  batch2048 compare boards.csv --solver sol.cpp@main --solver sol.cpp --fail-if-slower 5 --by size
  batch2048 compare tests/ --solvers class/ --time-limit 1 --memory-limit 512 --verdicts verdicts.csv
"""

import math
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from batch2048.cli.arguments import Parser, add_run, add_solver_folders
from batch2048.cli.documents import Documents, add_by, add_documents, deliver, document_paths
from batch2048.errors import UsageError, excerpt
from batch2048.options import Group
from batch2048.runner.options import Options

if TYPE_CHECKING:
    from batch2048.reports.stories import Cause
    from batch2048.reports.tables import Record
    from batch2048.runner.run import Run
    from batch2048.solvers.choosing.history import Revision

_CAUSE_SECONDS = 4.0  # for naming causes, or this share of the run's time if that is more
_CAUSE_SHARE = 0.16


def add_arguments(parser: Parser) -> None:
    add_run(parser)
    add_solver_folders(parser)
    parser.add_declared(Options, "repeat")
    gate = "exit with 1 if a solver takes that much longer than the first, or a revision than the last right one"
    parser.add_option("--fail-if-slower PERCENT", gate, _percent, Group.SOLVERS)
    parser.add_declared(Documents, "verdicts")
    add_by(parser, "an input column")
    add_documents(parser)


def run(arguments: Namespace) -> int:
    from batch2048.cli.batch import run_batch
    from batch2048.reports.compared import Compared
    from batch2048.reports.scoreboard import NotRun
    from batch2048.reports.tally import Tally
    from batch2048.reports.tally.stored import columns_to_keep
    from batch2048.reports.timing import Stopwatch
    from batch2048.results.files import whole_file
    from batch2048.solvers.choosing.folders import Folders

    # 1. The solvers, and what the summary will need to know of their rows.
    folders = Folders(arguments.folders)
    specs = [*(arguments.solvers or ()), *folders.specs]
    percent = arguments.fail_if_slower
    revisions = _revisions(specs, is_gated=percent is not None)
    options = Options.of(vars(arguments), solvers=specs, comparing=True)
    grouped_by = columns_to_keep(arguments.by, options.per_move, options.repeat, options.moves)
    options = replace(options, keep=[*options.keep, *grouped_by])
    verdicts_file = Documents.of(vars(arguments)).verdicts
    tally = Tally(
        pairing=True,
        by=arguments.by,
        verdicts=bool(verdicts_file or revisions),
        sampling=percent is not None or bool(revisions),
    )

    # 2. The run.
    batch, seconds = run_batch(arguments, options, tally, *document_paths(arguments))
    not_run = [NotRun(folders.name_of_not_run[path], path, reason) for path, reason in folders.not_run.items()]
    compared = Compared(tally, percent, revisions, not_run)

    # 3. What its rows leave open.
    solvers = {solver.name: solver for solver in batch.solvers}
    stopwatch = Stopwatch(solvers, options.time_limit, any_moves=options.moves == "any")
    compared.measure_again(stopwatch, arguments.quiet)
    compared.causes = _causes(compared.failures, batch, max(_CAUSE_SECONDS, _CAUSE_SHARE * seconds))

    # 4. The summary.
    if verdicts_file:
        with whole_file(verdicts_file) as stream:
            keys = {name: cause.key for name, cause in compared.causes.items()}
            stream.writelines(compared.scoreboard.csv_lines(keys))
    document = compared.document(seconds, {name: solver.start_seconds for name, solver in solvers.items()})
    return deliver(document, arguments, "compare", arguments.inputs)


def _percent(given: object) -> float:
    try:
        number = float(str(given).removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError(f"{excerpt(str(given))} is not a percentage from 0 up")
    return number


def _revisions(specs: Sequence[str], is_gated: bool) -> "list[Revision]":
    """Those of the history, if there is one. Refuses solvers that can't be compared as asked."""
    from batch2048.solvers.choosing.history import histories_in
    from batch2048.solvers.choosing.specs import solvers_from

    if not specs:
        raise UsageError("name the solvers with --solver SPEC, or a folder of sources with --solvers DIR")
    solvers = solvers_from(specs)
    histories = histories_in(solvers)
    if len(histories) > 1:
        raise UsageError("compare shows one history at a time; give each range a command of its own")
    if is_gated and len(solvers) < 2 and not histories:
        raise UsageError("--fail-if-slower measures against the first solver, so it needs a second --solver")
    return histories[0] if histories else []


def _causes(failures: "dict[str, Record]", batch: "Run", seconds: float) -> "dict[str, Cause]":
    """A hunt starts from each solver's smallest failure."""
    if not failures:
        return {}

    from batch2048.board.values.notation import parse_depth
    from batch2048.hunt.diagnosis import Failed, diagnose
    from batch2048.reports.stories import Cause, board_in

    failed = []
    for solver in batch.solvers:
        if row := failures.get(solver.name):
            board = tuple(map(tuple, board_in(row).as_list(0)))
            failed.append(Failed(solver, board, parse_depth(row["depth"]), row["status"], row["error"]))
    causes = {}
    for name, found in diagnose(failed, batch.options.time_limit, seconds, batch.options.jobs).items():
        row = failures[name]
        text = "/".join(" ".join(map(str, line)) for line in found.board)
        if text != row["board"]:
            status = "crashed" if found.tile is None else "ok"
            answers = {"status": status, "max_tile": found.tile, "error": found.error, "expected": found.true_tile}
            row = row | answers | {"board": text, "size": len(found.board)}
        causes[name] = Cause(found.cause, found.sentence, row)
    return causes
