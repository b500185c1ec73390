"""Run several solvers on the same boards, and say which is right and which is faster.

examples:
  batch2048 compare data/sample.csv --solver fast --solver backtrack --html page.html
  batch2048 compare boards.csv --solver old=sol.cpp@main --solver new=sol.cpp --fail-if-slower 5 --by size
  batch2048 compare tests/ --solvers class/ --time-limit 1 --memory-limit 512 --verdicts verdicts.csv
"""

import math
from argparse import Namespace
from dataclasses import replace

from batch2048.cli.arguments import Parser, add_run, add_solver_folders
from batch2048.cli.documents import Documents, add_by, add_documents, deliver, document_paths
from batch2048.errors import UsageError
from batch2048.options import Group
from batch2048.runner.options import Options


def add_arguments(parser: Parser) -> None:
    add_run(parser)
    add_solver_folders(parser)
    parser.add_declared(Options, "repeat")
    gate = "exit with 1 if, with 95%% confidence, a solver takes that much longer than the first"
    parser.add_option("--fail-if-slower PERCENT", gate, percent, Group.SOLVERS)
    parser.add_declared(Documents, "verdicts")
    add_by(parser, "an input column")
    add_documents(parser)


def percent(given: object) -> float:
    text = str(given)
    number = float(text.removesuffix("%"))
    if not 0 <= number < math.inf:
        raise ValueError(f"{text!r} is not a percentage from 0 up")
    return number


def run(arguments: Namespace) -> int:
    from batch2048.cli.batch import run_batch
    from batch2048.reports.scoreboard import Scoreboard
    from batch2048.reports.summary import summarize
    from batch2048.reports.tally import Tally
    from batch2048.reports.tally.stored import columns_to_keep
    from batch2048.results.files import whole_file
    from batch2048.solvers.choosing.folders import Folders

    folders = Folders(arguments.folders)
    specs = [*(arguments.solvers or ()), *folders.specs]
    if not specs:
        raise UsageError("name the solvers with --solver SPEC, or a folder of sources with --solvers DIR")
    if arguments.fail_if_slower is not None and len(specs) < 2:
        raise UsageError("--fail-if-slower measures against the first solver, so it needs a second --solver")
    options = Options.of(vars(arguments), solvers=specs, comparing=True)
    grouped_by = columns_to_keep(arguments.by, options.per_move, options.repeat, options.moves)
    options = replace(options, keep=[*options.keep, *grouped_by])
    tally = Tally(pairing=True, by=arguments.by, verdicts=arguments.verdicts is not None)
    batch, seconds = run_batch(arguments, options, tally, *document_paths(arguments))
    if arguments.verdicts:
        with whole_file(Documents.of(vars(arguments)).verdicts) as stream:
            stream.writelines(Scoreboard(tally).csv_lines())
    document = summarize(
        tally,
        seconds,
        comparing=True,
        allowed_percent=arguments.fail_if_slower,
        start_seconds={solver.name: solver.start_seconds for solver in batch.solvers},
        not_run=folders.not_run,
    )
    return deliver(document, arguments, "compare", arguments.inputs)
