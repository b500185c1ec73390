"""What `solve` and `compare` both do: open the inputs, run, and write the results."""

import logging
import warnings
from argparse import Namespace
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

from batch2048.errors import UserError
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.sources import Source, sources_named
from batch2048.results.files import OutputFile, check_writable
from batch2048.runner.options import Destination, Options
from batch2048.runner.output import Output, folder_of
from batch2048.runner.run import Run
from batch2048.solvers.choosing.specs import files_read_by

if TYPE_CHECKING:
    from batch2048.reports.tally import Tally


def open_inputs(names: list[str], *outputs: OutputFile) -> list[Source]:
    """For a command that reads results. Also refuses outputs that can't be written, or would replace what must stay."""
    sources = sources_named(names)
    check_writable(*outputs, inputs=_files_of(sources))
    return sources


def run_batch(
    arguments: Namespace, options: Options, tally: "Tally | None", *other_outputs: OutputFile
) -> tuple[Run, float]:
    """Returns the finished run, and the seconds that it took. A comparison writes rows only if it is given `-o`."""
    reading = Reading.of(vars(arguments))
    destination = Destination.of(vars(arguments))
    folder = folder_of(destination)
    if folder and folder.resolve() in (Path(given).resolve() for given in arguments.inputs):
        raise UserError(f"{destination.output}: the output is also an input; choose another folder")
    sources = sources_named(arguments.inputs, reading.format, folder)
    results = Output(sources, destination)
    dataset = Dataset(sources, reading, options.keep, options.keep_all)
    run = Run(dataset, options, tally, options.quiet, typed=results.has_types)
    results.check(other_outputs, [*_files_of(sources), *files_read_by(run.plan.solvers())])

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


def _files_of(sources: list[Source]) -> list[Path | None]:
    return [file for source in sources for file in source.files()]
