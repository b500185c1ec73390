"""The standard set against searches that are cut short, and the names that those searches get."""

import subprocess

import pytest

from batch2048.board.rules import judge_text
from batch2048.hunt.fitting import fit_mistakes
from batch2048.hunt.mistakes.answers import truth
from batch2048.hunt.mistakes.draw import Draw
from batch2048.hunt.mistakes.standard import standard_set
from batch2048.hunt.suspect import Suspect
from batch2048.solvers.choosing.specs import prepared, solver_from
from tests.support import ROOT, posix_only, program

# The cuts of short_cuts.cpp, by the least of these depths at which random small boards fail them.
CUTS = {
    3: """
        no_move_twice no_opposite axes_alternate first_move_by_symmetry equal_first_moves stops_at_a_still_move
        dry_run:1 dry_run:2 dry_start:2 flat_run:2 no_equal_neighbours merges_if_it_can largest_has_no_twin:2
        bound_one_short bound_by_the_sum enough_growth:2 first_gain_will_do seen_at_any_depth seen_images
        seen_tiles_at_level trails_in_tile:1 trails_in_score:1 greedy_by_score:1 greedy_by_score:2 beam_by_score:4
        compares_first_row largest_must_move keeps_the_corner dry_only_left_and_up dry_never_down:0 key_of_counts
    """,
    5: """
        no_axis_thrice no_there_and_back no_zigzag no_full_circle no_dry_opposite direction_quota:2 direction_kinds:3
        turn_quota:3 late_moves_by_symmetry:2 dry_run:3 dry_run:4 dry_start:4 dry_run_after_a_merge:2
        dry_run_after_a_merge:3 dry_total:4 dry_never_down:3 late_moves_must_merge:2 flat_run:4
        flat_run_after_growth:3 idle_run:4 too_full:2 compares_all_but_last_row
        bound_fixed:4 bound_by_largest_tiles bound_by_pairs:1 bound_by_half_the_moves enough_growth:8
        moves_by_tiles:0 node_cap:200 level_quota:40 random_games:1000 drops_small_tiles:5
        seen_rows_at_level seen_by_parity seen_compared_backward key_of_occupancy key_by_weighted_sum key_modulo:1009
        trails_in_score:4 trails_in_merges:4 greedy_by_score:3 greedy_by_pairs:3 greedy_by_corner:3
        greedy_first_move:3 greedy_second_half:2 beam_by_score:30 beam_by_tile:10 beam_by_corner:20
        beam_at_half_time:5 beam_of_the_first:64 beam_until_in_vain:4
    """,
    10: """
        direction_quota:4 turn_quota:8 repeats_only_early:3 dry_run:6 dry_run:8 dry_start:6
        dry_run_after_a_merge:5 dry_total:8 flat_run:8 flat_run_after_growth:6 idle_run:7 moves_by_size:3
        moves_by_tiles:3 node_cap:10000 level_quota:2000 beam_by_score:100 beam_by_tile:100 beam_of_the_first:1000
    """,
}
# These are known mistakes in other words.
TRUE_NAMES = {
    "no_move_twice": "no-repeat",
    "dry_run:1": "must-merge",
    "seen_at_any_depth": "seen-at-any-depth",
    "seen_images": "seen-at-any-depth",
    "trails_in_tile:1": "cuts-trailing",
    "bound_one_short": "depth-4",
}


def cuts_at(depth):
    return " ".join(cuts for least, cuts in CUTS.items() if least <= depth).split()


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    path = tmp_path_factory.mktemp("cuts") / "short_cuts"
    subprocess.run([program("g++"), "-O2", "-std=c++17", ROOT / "tests/hunt/short_cuts.cpp", "-o", path], check=True)
    return path


def first_failure(binary, cut, depth):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([binary, cut, str(depth)], **pipes) as solver:
        for board in standard_set(depth)[: 40 if depth <= 5 else 32]:  # deeper, the large ones take too long
            solver.stdin.write(judge_text(board))
            if int(solver.stdout.readline()) != truth(board, depth).tile:
                return board
    return None


@pytest.mark.parametrize("depth", range(3, 11))
def test_the_standard_set_fails_every_cut(binary, depth):
    cuts = cuts_at(depth) if depth in CUTS else cuts_at(3)
    assert [cut for cut in cuts if not first_failure(binary, cut, depth)] == []
    assert first_failure(binary, "none", depth) is None


@posix_only
def test_no_cut_gets_a_wrong_name(binary):
    names = {}
    for cut in cuts_at(5):
        suspect = Suspect(prepared(solver_from(f"cut=stream:{binary} {cut} 5")), 5, time_limit=100)
        try:
            suspect.catch(suspect.failure_on(first_failure(binary, cut, 5)))
            fit_mistakes(suspect, Draw(0))
        finally:
            suspect.solver.release()
        if suspect.mistakes:
            names[cut] = suspect.mistakes[0].key
    assert names == TRUE_NAMES
