"""The command line. Each command imports its machinery only when it runs, so that --help is quick."""

import argparse
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence

from batch2048 import __version__
from batch2048.cli import compare, diff, generate, hunt, judge, report, show, solve, verify
from batch2048.cli.signals import Signals
from batch2048.errors import UserError, printable

_COMMANDS = (solve, judge, report, generate, show, verify, compare, diff, hunt)
_EXIT_STATUSES = """\
example:
  batch2048 solve data/sample.csv -o results.csv

exit status: 0 all is well; 1 a row is not ok, or an answer differs; 2 the job could not be done"""


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    notices = logging.StreamHandler()
    notices.setFormatter(logging.Formatter("batch2048: %(message)s"))
    logging.getLogger("batch2048").handlers = [notices]
    gc.set_threshold(100_000)  # imports and records make many objects and few cycles

    signals = Signals()
    try:
        status = arguments.run(arguments)
        sys.stdout.flush()
        return status
    except BaseException as error:
        return _ended_by(error, signals.received)
    finally:
        signals.restore()
        gc.freeze()  # spares the interpreter a long last collection


def _ended_by(error: BaseException, received: int | None) -> int:
    if received:  # a library may have wrapped the interrupt in an error of its own
        message, status = "interrupted", 128 + received
    elif isinstance(error, OSError):
        try:
            sys.stdout.flush()
        except OSError:  # or the interpreter's last flush would complain too
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        message, status = f"{f'{error.filename}: ' * bool(error.filename)}{error.strerror or error}", 2
    elif isinstance(error, UserError):
        message, status = str(error), 2
    else:
        raise error
    for line in (message, *getattr(error, "__notes__", ())):
        print(f"batch2048: {printable(line)}", file=sys.stderr)
    return status


def _parser() -> argparse.ArgumentParser:
    style = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
    parser = argparse.ArgumentParser(
        "batch2048",
        description="The largest tile that 2048 boards can reach in a number of moves, with no new tiles.",
        epilog=_EXIT_STATUSES,
        **style,  # type: ignore[arg-type]
    )
    parser.add_argument("--version", action="version", version=f"batch2048 {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in _COMMANDS:
        job, _, example = (command.__doc__ or "").partition("\n\n")
        name = command.__name__.rpartition(".")[2]
        own = commands.add_parser(name, help=job, description=job, epilog=example, **style)  # type: ignore[arg-type]
        own.set_defaults(run=command.run)
        command.add_arguments(own)
    return parser
