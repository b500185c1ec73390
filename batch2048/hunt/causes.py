"""What can be said for certain about a solver's smallest failure."""

import re
from typing import NamedTuple

from batch2048.hunt.mistakes.answers import Answer
from batch2048.hunt.mistakes.kinds import Mistake
from batch2048.hunt.suspect import Suspect
from batch2048.solvers import STATUSES
from batch2048.solvers.interface import OK
from batch2048.solvers.users.verdicts import verdict_of

NEVER_READ = Mistake("never-read", "it never read its input, which comes on standard input and not in a file")
WROTE_A_FILE = Mistake("wrote-a-file", "it wrote a file and printed no answer, which belongs on standard output")

_FOR_WANT_OF_A_FILE = re.compile(r"FileNotFound|NoSuchFile|No such file|ENOENT|^killed by signal")


class Cause(NamedTuple):
    mistake: Mistake | None
    remarks: list[str]  # true of the failure, whatever its cause


def cause_of(suspect: Suspect) -> Cause:
    failure = suspect.smallest
    remarks = []
    if failure.is_impossible:
        remarks.append(f"its answer is impossible: all the tiles together make only {failure.tile_sum}")
    if failure.left_file:
        remarks.append(f"it left the file {failure.left_file!r} behind")

    if _does_not_read_its_input(failure):
        return Cause(NEVER_READ, remarks)
    if failure.never_read:
        remarks.append("it died before it read its input")
    # Each run starts in an empty folder, so a file is harmless unless it takes the place of the output.
    if failure.left_file and failure.status != OK and not _has_died(failure):
        return Cause(WROTE_A_FILE, remarks)
    return Cause(suspect.mistakes[0] if suspect.mistakes else None, remarks)


def _does_not_read_its_input(failure: Answer) -> bool:
    """A program that dies at an import has not read it either, but it would have."""
    if failure.never_read and _has_died(failure):
        return bool(_FOR_WANT_OF_A_FILE.search(failure.error or ""))
    return failure.never_read


def _has_died(failure: Answer) -> bool:
    return verdict_of(STATUSES[failure.status], failure.error, False) == "RE"
