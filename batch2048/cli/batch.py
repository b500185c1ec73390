"""What `solve` and `compare` both do: open the inputs, run, and write the results."""

import logging
import time
import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

from batch2048.cli.arguments import output, reading_of
from batch2048.errors import UserError
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.sources import Source, sources_of
from batch2048.results.files import check_writable
from batch2048.runner.options import Options
from batch2048.runner.output import Output
from batch2048.runner.run import Run
from batch2048.tally import Tally

_SHARED_OPTIONS = ("depth", "moves", "per_move", "time_limit", "memory_limit", "jobs", "split", "scheduler")
_ONLY_FOR_SOLVE = {"mirror": False, "update": False}


def open_inputs(names: list[str], *outputs: Path | None, format: str | None = None) -> list[Source]:
    """Also refuses outputs that can't be written, or that would replace an input or each other."""
    if names.count("-") > 1:
        raise UserError("standard input can be read only once")
    sources = [source for name in names for source in sources_of(name, format)]
    check_writable(*outputs, inputs=(file for source in sources for file in source.files()))
    return sources


class Batch:
    def __init__(self, arguments: Namespace, tally: Tally | None, *other_outputs: Path | None, **options: Any) -> None:
        """`options` are those that only one of the commands has."""
        run_options = Options(**{name: vars(arguments)[name] for name in _SHARED_OPTIONS}, **options)
        reading = reading_of(arguments)
        name = arguments.output or "-"
        to_folder = Output.is_folder(name)
        if to_folder and any(Path(name).resolve() == Path(given).resolve() for given in arguments.inputs):
            raise UserError(f"{name}: the output is also an input; choose another folder")
        file = None if to_folder else output(name)
        sources = open_inputs(arguments.inputs, file, *other_outputs, format=reading.format)
        self._output = Output(name, sources, Namespace(**_ONLY_FOR_SOLVE | vars(arguments)))
        self._run = Run(Dataset(sources, reading, arguments.keep), run_options, tally, arguments.quiet)
        self.solvers = self._run.solvers

    def run(self, writing: bool = True) -> float:
        """Returns the seconds that it took."""
        # Dask logs tracebacks for what we report in a line, and warns of what we check ourselves.
        logging.getLogger("distributed.client").disabled = True
        warnings.filterwarnings("ignore", module="distributed")
        began = time.perf_counter()
        if writing:
            self._output.write(self._run)
        else:
            for _ in self._run.tables(columns=[]):
                pass
        self.all_is_well = self._run.all_is_well
        return time.perf_counter() - began
