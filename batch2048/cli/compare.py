"""Run several solvers on the same boards, and say which is right and which is faster.

examples:
  batch2048 compare data/sample.csv --solver fast --solver backtrack --html page.html
  batch2048 compare boards.csv --solver old=sol.cpp@main --solver new=sol.cpp --fail-if-slower 5 --by size
  batch2048 compare tests/ --solvers class/ --time-limit 1 --memory-limit 512 --verdicts verdicts.csv
"""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from batch2048.cli.arguments import add_option, add_run, add_solvers, whole
from batch2048.cli.documents import add_by, add_documents, deliver, document_paths, file_or_standard_output
from batch2048.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_solvers(parser)
    add_option(parser, "--repeat N", "runs of each board", whole(1, 1000), default=1)
    add_option(
        parser,
        "--fail-if-slower PERCENT",
        "exit with 1 if, with 95%% confidence, a solver takes that much longer than the first",
        percent,
    )
    add_option(parser, "--verdicts FILE", "write a CSV table of AC, WA, TLE and so on", file_or_standard_output)
    add_by(parser, "an input column")
    add_documents(parser)
    parser.set_defaults(comparing=True, mirror=False, update=False)


def percent(text: str) -> float:
    number = float(text.removesuffix("%"))
    if not 0 <= number < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a percentage from 0 up")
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
    specs = arguments.solver + folders.specs
    if not specs:
        raise UsageError("name the solvers with --solver SPEC, or a folder of sources with --solvers DIR")
    if arguments.fail_if_slower is not None and len(specs) < 2:
        raise UsageError("--fail-if-slower measures against the first solver, so it needs a second --solver")
    arguments.keep = arguments.keep + columns_to_keep(
        arguments.by, arguments.per_move, arguments.repeat, arguments.moves
    )
    tally = Tally(pairing=True, by=arguments.by, verdicts=arguments.verdicts is not None)
    batch, seconds = run_batch(arguments, specs, tally, *document_paths(arguments))
    if arguments.verdicts:
        with whole_file(arguments.verdicts) as stream:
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
