"""The command line. Each command imports its machinery only when it runs, so that --help is quick."""

import gc
import logging
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module

from batch2048 import __version__
from batch2048.cli.arguments import Parser
from batch2048.cli.signals import Signals
from batch2048.cli.streams import Forgiving, is_closed_pipe, safe_streams
from batch2048.errors import UsageError, UserError, each_notice_once, naming, printable
from batch2048.ownership import is_command, keep_freed_memory

_COMMANDS = ("solve", "judge", "report", "generate", "grade", "show", "verify", "compare", "diff", "hunt")


def main(argv: Sequence[str] | None = None) -> int:
    with safe_streams(), each_notice_once():
        words = sys.argv[1:] if argv is None else argv
        arguments, unknown = _parser(words).parse_known_args(words)
        if unknown:
            arguments.parser.error(_unknown(unknown, arguments.parser))
        notices = logging.StreamHandler()
        notices.setFormatter(logging.Formatter("batch2048: %(message)s"))
        logging.getLogger("batch2048").handlers = [notices]
        gc.set_threshold(200_000)  # imports and records make many objects and few cycles
        keep_freed_memory()

        is_command.set(True)
        signals = Signals()
        try:
            status = arguments.run(arguments)
            with naming("standard output"):
                print(end="", flush=True)
            return status
        except BaseException as error:
            status = _ended_by(error, signals.received)
            if isinstance(error, UsageError):
                print(arguments.parser.advice(), file=sys.stderr)
            return status
        finally:
            signals.restore()
            is_command.set(False)
            gc.freeze()  # spares the interpreter a long last collection


def _ended_by(error: BaseException, received: int | None) -> int:
    Forgiving(sys.stdout).write("")  # flushes it
    match error:
        case _ if received:  # a library may have wrapped the interrupt in an error of its own
            message = "interrupted"
        case _ if is_closed_pipe(error):
            return 141
        case OSError():
            message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        case UserError():
            message = str(error)
        case MemoryError():
            message = "out of memory"
        case _:
            message = f"unexpected error: {error!r}; PYTHONDEVMODE=1 shows where"
            if sys.flags.dev_mode:
                print(getattr(error, "worker_traceback", ""), file=sys.stderr)
                traceback.print_exception(error)
    for line in (message, *getattr(error, "__notes__", ())):
        print(f"batch2048: {printable(line)}", file=sys.stderr)
    return 128 + received if received else 2


def _unknown(words: list[str], parser: Parser) -> str:
    import difflib

    given = words[0].partition("=")[0]
    options = [flag for flag in parser.flags if flag.startswith("--")]
    start = "--" + given.lstrip("-")[: None if given.startswith("--") else 1]
    meant = [option for option in options if option.startswith(start)] or difflib.get_close_matches(given, options, 1)
    advice = f"; did you mean {' or '.join(meant)}?" if meant and given.startswith("-") else ""
    return f"unrecognized arguments: {' '.join(words)}{advice}"


def _parser(words: Sequence[str]) -> Parser:
    """It knows only the command that the words start with, if they name one."""
    parser = Parser(
        "batch2048",
        description="The largest tile that 2048 boards can reach in a number of moves, with no new tiles.",
        epilog="example:\n  batch2048 solve data/sample.csv -o results.csv\n\n"
        "exit status: 0 all is well; 1 a row is not ok, or an answer differs; 2 the job could not be done",
    )
    parser.add_argument("--version", action="version", version=f"batch2048 {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, parser_class=Parser)
    for name in [word for word in words[:1] if word in _COMMANDS] or _COMMANDS:
        command = import_module(f"batch2048.cli.{name}")
        job, _, example = (command.__doc__ or "").partition("\n\n")
        subparser = commands.add_parser(name, prog=f"batch2048 {name}", help=job, description=job, epilog=example)
        subparser.set_defaults(run=command.run, parser=subparser)
        command.add_arguments(subparser)
    return parser
