"""What `solve` and `compare` both do: open the inputs, run, and write the results."""

import logging
import warnings
from argparse import Namespace
from pathlib import Path
from time import perf_counter

from batch2048.cli.arguments import output
from batch2048.errors import UserError
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.sources import Source, sources_of
from batch2048.reports.tally import Tally
from batch2048.results.files import check_writable
from batch2048.runner.options import Destination, Options
from batch2048.runner.output import Output
from batch2048.runner.run import Run


def open_inputs(names: list[str], *outputs: Path | None, format: str | None = None) -> list[Source]:
    """Also refuses outputs that can't be written, or that would replace an input or each other."""
    if names.count("-") > 1:
        raise UserError("standard input can be read only once")
    sources = [source for name in names for source in sources_of(name, format)]
    check_writable(*outputs, inputs=(file for source in sources for file in source.files()))
    return sources


def run_batch(arguments: Namespace, options: Options, tally: Tally | None, *other_outputs: Path) -> tuple[Run, float]:
    """Returns the finished run, and the seconds that it took. A comparison writes rows only if it is given `-o`."""
    reading = Reading.of(vars(arguments))
    destination = Destination.of(vars(arguments))
    name = destination.output or "-"
    to_folder = Output.is_folder(name)
    if to_folder and Path(name).resolve() in (Path(given).resolve() for given in arguments.inputs):
        raise UserError(f"{name}: the output is also an input; choose another folder")
    sources = open_inputs(arguments.inputs, None if to_folder else output(name), *other_outputs, format=reading.format)
    results = Output(sources, destination)
    run = Run(Dataset(sources, reading, options.keep), options, tally, options.quiet)

    # Dask logs tracebacks for what we report in a line, and warns of what we check ourselves.
    logging.getLogger("distributed.client").disabled = True
    warnings.filterwarnings("ignore", module="distributed")
    began = perf_counter()
    if options.comparing and destination.output is None:
        for _ in run.tables(columns=[]):
            pass
    else:
        results.write(run)
    return run, perf_counter() - began
