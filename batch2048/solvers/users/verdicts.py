"""A result row in a judge's two or three letters."""

import re

from batch2048.solvers.users.warden.faults import LEFT_FILE, NEVER_READ, STANDARD_ERROR

NOT_COMPILED = "does not compile"

# How `error` starts where the solver ran, and gave something that is no number. Result files hold these texts.
_NO_NUMBER = re.compile(r"exit status 0, but printed |printed |returned |stopped for flooding ")


def verdict_of(status: str, error: str | None, correct: bool | None) -> str:
    """AC, WA, TLE, MLE, RE, CE or JE. A record that is no board says nothing about a solver, and gets ""."""
    if status == "ok":
        if correct is None:  # there is no proven answer to hold it against
            return "JE"
        return "AC" if correct else "WA"
    if status != "crashed":
        return {"timeout": "TLE", "memory": "MLE"}.get(status, "")
    if (error or "").startswith(NOT_COMPILED):
        return "CE"
    return "WA" if _NO_NUMBER.match(error or "") else "RE"


def never_read_in(error: str | None) -> bool:
    return NEVER_READ in _our_part(error)


def left_file_in(error: str | None) -> str | None:
    """Its name, as the error shows it."""
    found = re.search(LEFT_FILE.format("['\"](.*)['\"]") + "$", _our_part(error))
    return found[1] if found else None


def _our_part(error: str | None) -> str:
    return (error or "").partition(STANDARD_ERROR)[0]
