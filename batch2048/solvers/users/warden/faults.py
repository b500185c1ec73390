"""From how a run ended to its tile or its error. `verdicts` reads how these errors start."""

import re
import signal

from batch2048.errors import excerpt
from batch2048.solvers.users.warden.messages import Ending, Limits

NUMBER = re.compile(r"[+-]?[0-9]{1,18}")
_NORMAL = ("answered", "returned", "exited")  # ways to end that are no fault by themselves
# These may follow the cause in `error`, in this order.
NEVER_READ = "; it never read its input"
LEFT_FILE = "; it left the file {} behind"
STANDARD_ERROR = "; standard error ends: "
_CAUSES = {
    "unstarted": "could not start",
    "died": "exit status {ending.status}",
    "exited": "exit status 0, but {printed}",
    "answered": "{printed}",
    "timeout": "no answer in {limits.seconds:g} s",
    "memory": "used more than {limits.megabytes:g} MB",
    "flood": "stopped for flooding its output, which began {output}",
    "returned": "returned {output}, which is not a whole number",
    "raised": "raised an exception",
}
_ERRORS_SHOWN = 500
_EXCEPTIONS = (
    r'(?m)^  File ".*\n(?: .*\n)*([\w.<>]+(?::.*)?)$',  # Python
    r'(?m)^(?:Exception in thread ".*?" )?([\w.$]+(?::.*)?)\n\s+at ',  # Java and Node
)


def has_tile(ending: Ending) -> bool:
    """If so, its output is that number."""
    return ending.how in _NORMAL and bool(NUMBER.fullmatch(ending.output))


def error_of(ending: Ending, limits: Limits) -> str:
    cause = _cause(ending, limits)
    errors = ending.errors.replace("\0", "").strip()
    if ending.how in ("raised", "died") and (exception := exception_in(errors)):
        cause = f"{exception}; {cause}"
    if not ending.has_read and ending.how != "died":  # a crash may simply have come first
        cause += NEVER_READ
    if ending.left_file:
        cause += LEFT_FILE.format(excerpt(ending.left_file))
    if errors:
        cause += STANDARD_ERROR + errors[-_ERRORS_SHOWN:]
    return cause


def exception_in(errors: str) -> str | None:
    """The line of the last traceback that names the exception."""
    for pattern in _EXCEPTIONS:
        if found := re.findall(pattern, errors):
            return found[-1][:200]
    return None


def _cause(ending: Ending, limits: Limits) -> str:
    if ending.status < 0 and ending.how == "died":
        return f"killed by signal {-ending.status} ({signal.strsignal(-ending.status)})"
    output = excerpt(ending.output)
    printed = f"printed {output}, which is not one number" if ending.output else "printed nothing"
    return _CAUSES[ending.how].format(ending=ending, limits=limits, output=output, printed=printed)
