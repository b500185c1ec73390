"""A result row in a judge's two or three letters."""

import re

NOT_COMPILED = "does not compile"

# How `error` starts where the solver ran, and gave something that is no number. Result files hold these texts.
_NO_NUMBER = re.compile(r"exit status 0, but printed |printed |returned |stopped for flooding ")


def verdict_of(status: str, error: str | None, correct: bool | None) -> str:
    """AC, WA, TLE, MLE, RE or CE. A record that is no board says nothing about a solver, and gets ""."""
    if status == "ok":
        return "AC" if correct is None or correct else "WA"
    if status != "crashed":
        return {"timeout": "TLE", "memory": "MLE"}.get(status, "")
    if (error or "").startswith(NOT_COMPILED):
        return "CE"
    return "WA" if _NO_NUMBER.match(error or "") else "RE"
