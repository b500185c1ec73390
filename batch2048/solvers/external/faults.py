"""From how a run ended to its tile, or to a status and an error. `verdicts` reads how these errors start."""

import re
import signal

from batch2048.errors import excerpt
from batch2048.solvers.external.warden.messages import Ending, Limits
from batch2048.solvers.interface import CRASHED, MEMORY, TIMEOUT

NUMBER = re.compile(r"[+-]?[0-9]{1,18}")
NEVER_READ = "it never read its input"
_ERRORS_SHOWN = 500
_EXCEPTIONS = (
    re.compile(r'^  File ".*\n(?: .*\n)*([\w.<>]+(?::.*)?)$', re.MULTILINE),  # Python
    re.compile(r'^(?:Exception in thread ".*?" )?([\w.$]+(?::.*)?)\n\s+at ', re.MULTILINE),  # Java and Node
)


def tile_of(ending: Ending) -> int | None:
    finished = ending.how in ("answered", "returned") or (ending.how == "exit" and not ending.status)
    return int(ending.output) if finished and NUMBER.fullmatch(ending.output) else None


def fault_of(ending: Ending, limits: Limits) -> tuple[int, str]:
    cause, errors = _cause(ending, limits), ending.errors.replace("\0", "").strip()
    if (ending.how == "raised" or (ending.how == "exit" and ending.status)) and (exception := exception_in(errors)):
        cause = f"{exception}; {cause}"
    if not ending.has_read and ending.how in ("exit", "timeout"):
        cause += f"; {NEVER_READ}"
    if errors:
        cause += f"; standard error ends: {errors[-_ERRORS_SHOWN:]}"
    return {"timeout": TIMEOUT, "memory": MEMORY}.get(ending.how, CRASHED), cause


def exception_in(errors: str) -> str | None:
    """The line of the last traceback that names the exception."""
    for pattern in _EXCEPTIONS:
        if found := pattern.findall(errors):
            return found[-1][:200]
    return None


def _cause(ending: Ending, limits: Limits) -> str:
    output = excerpt(ending.output)
    printed = f"printed {output}, which is not one number" if ending.output else "printed nothing"
    match ending.how:
        case "exit" if ending.status < 0:
            return f"killed by signal {-ending.status} ({signal.strsignal(-ending.status)})"
        case "exit" if ending.status:
            return f"exit status {ending.status}"
        case "exit":
            return f"exit status 0, but {printed}"
        case "answered":
            return printed
        case "timeout":
            return f"no answer in {limits.seconds:g} s"
        case "memory":
            return f"used more than {limits.megabytes:g} MB"
        case "flood":
            return f"stopped for flooding its output, which began {output}"
        case "returned":
            return f"returned {output}, which is not a whole number"
        case "raised":
            return "raised an exception"
    return "could not start"
