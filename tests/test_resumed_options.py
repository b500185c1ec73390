"""No option lets two runs mix: under another value, a resumed run is refused, or else it equals a fresh one."""

import shutil
from pathlib import Path

import pytest

from batch2048 import read_results
from batch2048.inputs.layout.reading import Reading
from batch2048.runner.options import Options
from tests.runner.test_resume import interrupted  # noqa: F401
from tests.support import MEASUREMENTS

DECLARED = {**Options.declarations(), **Reading.declarations()}
# Another value for each option. A new option fails the test until it stands here.
OTHER_VALUES = {
    "solvers": "backtrack",
    "depth": "1",
    "keep": "note",
    "keep_all": None,
    "time_limit": "99",
    "jobs": "2",
    "quiet": None,
    "target": "8",
    "moves": "any",
    "per_move": None,
    "first_moves": None,
    "memory_limit": "999",
    "repeat": "2",
    "retry": "ok",
    "split": "always",
    "backend": "threading",
    "format": "csv",
    "encoding": "latin-1",
    "log2": None,
    "tiles": None,
    "board_columns": "other",
    "columns": "board=other",
    "shape": "any",
    "hex": "forward",
    "records": "turns",
}


@pytest.mark.parametrize("name", sorted(DECLARED.keys() - {"scheduler"}))
def test_an_option_that_shapes_rows_is_compared_on_resuming(cli, interrupted, name):  # noqa: F811
    """A cluster's rows are compared with those of local workers where clusters are tested."""
    Path("in.csv").write_text("note,board,other\n" + "a,2 2 4/4 2 8/16 2 2,4 4/0 8\n" * 5)
    if name == "retry":
        cli("solve", "in.csv", "-o", "first.csv")
        shutil.move("first.csv", "in.csv")
    command = ["compare", "in.csv", "--solver", "fast"] if name == "repeat" else ["solve", "in.csv"]
    option = [word for word in (DECLARED[name].flags[-1], OTHER_VALUES[name]) if word]
    interrupted(*command, "-o", "out.csv")

    resumed = cli(*command, *option, "-o", "out.csv", "--resume")
    fresh = cli(*command, *option, "-o", "fresh.csv")
    if DECLARED[name].shapes_rows:
        assert resumed.status == 2
        assert "can't resume" in resumed.err or resumed.err == fresh.err
    else:
        assert (resumed.status, fresh.status) == (0, 0)
        rows, fresh_rows = (read_results(file).drop(columns=MEASUREMENTS) for file in ("out.csv", "fresh.csv"))
        assert rows.equals(fresh_rows)
