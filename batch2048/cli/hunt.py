"""Find a board that a solver gets wrong, and shrink it.

example:
  batch2048 hunt --solver mine=cmd:./solution --seconds 15 -o counterexample.txt
"""

import sys
from argparse import ArgumentParser, Namespace

from batch2048.cli.arguments import SOLVER_HELP, depth, output, seconds, tile, whole
from batch2048.errors import UserError, printable
from batch2048.rules import DEFAULT_DEPTH, MAX_SIZE, judge_text, tile_count

JUDGE_MAX_SIZE, JUDGE_MAX_TILE = 20, 1024


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--solver", metavar="SPEC", required=True, help=SOLVER_HELP)
    add("--depth", metavar="K", type=depth, default=DEFAULT_DEPTH, help="moves allowed (default: 5)")
    add("--seed", metavar="N", type=whole(0), default=0, help="the same seed gives the same board (default: 0)")
    add("--seconds", metavar="T", type=seconds, default=30, help="how long to look (default: 30)")
    add("--time-limit", metavar="SECONDS", type=seconds, help="longer on one board is a hang (default: 10)")
    add("--max-size", metavar="N", type=whole(1, MAX_SIZE), default=JUDGE_MAX_SIZE, help="(default: the judge's 20)")
    add("--max-tile", metavar="T", type=tile, default=JUDGE_MAX_TILE, help="(default: the judge's 1024)")
    add("-o", "--output", metavar="FILE", type=output, help="also write the board there, in judge format")


def run(arguments: Namespace) -> int:
    import numpy as np

    from batch2048.analysis.drawing import describe_moves, draw_solution
    from batch2048.analysis.hunt import Hunt
    from batch2048.analysis.traps import Traps
    from batch2048.boards import depth_number
    from batch2048.runner.output import check_writable, whole_file
    from batch2048.solvers.built_in import FAST
    from batch2048.solvers.specs import USERS_TIME_LIMIT, prepared, solver_from

    check_writable(arguments.output)
    solver, moves = prepared(solver_from(arguments.solver)), depth_number(arguments.depth)
    if moves > solver.max_depth:
        raise UserError(f"{solver.name} can never finish depth {arguments.depth}")
    prepared(FAST)
    top_code = max(arguments.max_tile, 2).bit_length()
    traps = Traps(np.random.default_rng(arguments.seed), moves, arguments.max_size, top_code)
    hunt = Hunt(solver, traps, arguments.time_limit or USERS_TIME_LIMIT)
    try:
        found = hunt.find(arguments.seconds)
        if found is None:
            print(f"{solver.name} was right on all {len(hunt.tried):,} boards tried.", file=sys.stderr)
            return 0
        size, tiles = len(found.board), tile_count(found.board)
        print(f"Board {len(hunt.tried):,} fails ({size} × {size}, {tiles} tiles). Shrinking it.", file=sys.stderr)
        found = hunt.shrink(found, arguments.seconds / 3)
    finally:
        solver.release()
    if hunt.ran_out_of_time:
        print("Time ran out; more --seconds may give a smaller board.", file=sys.stderr)

    print(judge_text(found.board))
    print(f"true answer at depth {arguments.depth}: {found.tile}, {describe_moves(found.moves)}")
    print(printable(f"{solver.name}: {found.answer}"), end="\n\n")
    print(draw_solution(found.board, found.moves))
    if arguments.output:
        with whole_file(arguments.output) as stream:
            stream.write(judge_text(found.board).encode())
    return 1
