"""From declared options to a command's flags, in the sections of its help."""

from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any, NoReturn

from batch2048.inputs.layout.reading import Reading
from batch2048.options import Declared, Group, Parse
from batch2048.runner.options import Destination, Options


class Parser(ArgumentParser):
    def __init__(self, prog: str, **settings: Any) -> None:
        super().__init__(prog, formatter_class=RawDescriptionHelpFormatter, allow_abbrev=False, **settings)
        self.flags: list[str] = []
        self._operands: list[str] = []
        self._sections = {group: self.add_argument_group(group.value) for group in Group}

    def add_positional(self, usage: str, meaning: str, nargs: str | None = None) -> None:
        """`usage` is its name here and its name in the help, as in `inputs INPUT`."""
        name, shown = usage.split()
        self.add_argument(name, metavar=shown, help=meaning, nargs=nargs)
        self._operands.append({"+": f"{shown}...", "*": f"[{shown}...]", None: shown}[nargs])
        self._write_usage()

    def add_declared(self, declared: type[Declared], *names: str, **meanings: str) -> None:
        """The options named, or else all. Their text is checked later, by `of`. `meanings` reword some of the help."""
        for name in names or declared.declarations():
            option = declared.declarations()[name]
            settings: dict[str, Any] = {"dest": name, "help": meanings.get(name, option.meaning), "default": None}
            if option.value_name is None:
                settings["action"] = "store_true"
            else:
                settings["metavar"] = option.value_name
            if option.repeatable:
                settings["action"] = "append"
            if option.bare is not None:
                settings |= {"nargs": "?", "const": True}
            self._add(option.group, option.flags, settings)

    def add_option(
        self, usage: str, meaning: str, parse: Parse = str, group: Group = Group.COMMON, **settings: Any
    ) -> None:
        """For what only the command line has, and nothing below it sees. `usage` is as in `-o --output FILE`."""

        def parse_argument(text: str) -> object:
            try:
                return parse(text)
            except ValueError as error:  # argparse would replace its words with its own
                raise ArgumentTypeError(str(error)) from None

        *flags, value_name = usage.split()
        self._add(group, flags, {"metavar": value_name, "help": meaning, "type": parse_argument, **settings})

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"batch2048: {message}\n{self.advice()}\n")

    def advice(self) -> str:
        return f"batch2048: `{self.prog} --help` lists the options"

    def _add(self, group: Group, flags: list[str], settings: dict[str, Any]) -> None:
        self._sections[group].add_argument(*flags, **settings)
        self.flags += flags
        self._write_usage()

    def _write_usage(self) -> None:
        self.usage = " ".join([self.prog, *self._operands, "[options]"])


def output(text: str) -> Path | None:
    return None if text == "-" else Path(text)


def add_solver_folders(parser: Parser) -> None:
    meaning = "every source file or subfolder there; repeatable"
    parser.add_option("--solvers DIR", meaning, group=Group.SOLVERS, dest="folders", action="append", default=[])


def add_run(parser: Parser) -> None:
    """What `solve` and `compare` both take."""
    parser.add_positional("inputs INPUT", "a file, a folder of data files or of tests, or - for standard input", "+")
    parser.add_declared(Destination, "output", "resume", "restart", "output_format")
    parser.add_declared(Options, "depth", "keep", "keep_all", "time_limit", "jobs", "quiet")
    parser.add_declared(Options, "solvers", "memory_limit", "moves", "per_move", "split", "backend", "scheduler")
    parser.add_declared(Reading)
