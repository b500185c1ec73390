"""Run several solvers on the same boards, and say which is right and which is faster.

example:
  batch2048 compare data/sample.csv --solver fast --solver backtrack --html page.html
"""

import sys
from argparse import ArgumentParser, Namespace

from batch2048.cli.arguments import SOLVER_HELP, add_run, whole
from batch2048.cli.report import add_page, write_page


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--solver", metavar="SPEC", action="append", required=True, help=SOLVER_HELP + "; repeatable")
    parser.add_argument("--repeat", metavar="N", type=whole(1, 1000), default=1, help="runs of each board")
    add_page(parser)


def run(arguments: Namespace) -> int:
    from batch2048.analysis.summary import Summary
    from batch2048.analysis.tally import Tally
    from batch2048.analysis.terminal import as_text
    from batch2048.cli.batch import Batch

    tally = Tally(pairing=True)
    batch = Batch(arguments, tally, arguments.html, solvers=arguments.solver, repeat=arguments.repeat, comparing=True)
    summary = Summary(tally, batch.run(writing=arguments.output is not None))
    if not arguments.quiet:
        print(as_text(summary, brief=True), file=sys.stderr if arguments.output == "-" else sys.stdout)
    write_page(arguments, summary)
    return 0 if summary.all_is_well() else 1
