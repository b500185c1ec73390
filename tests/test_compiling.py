"""Entry points: their arguments, their cache, and the bitcode that a wheel brings."""

import os
import shutil
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

import batch2048
from batch2048.compiling import cache, compiled, entry_point, inlined, int64, operation, reads, writes
from batch2048.compiling.code_file import SHIPPED, CodeFile
from batch2048.compiling.sources import PACKAGE, digest_with_imports

pytestmark = pytest.mark.skipif(not find_spec("numba"), reason="needs numba")

PAIR = np.dtype([("size", np.uint8), ("total", np.int64)])
WEIGHTS = np.array([200, 250], np.uint8)


@inlined
def weighted(value, index):
    return value * WEIGHTS[index % 2]


@compiled
def row_sum(row):
    total = 0
    for index, value in enumerate(row):
        total += weighted(int64(value), index)
    return total


@entry_point
def signed_sum(rows: Annotated[np.ndarray, reads(np.int64, 2)], negate, start):
    total = start
    for index in range(len(rows)):
        total += row_sum(rows[index])
    return -total if negate else total


@entry_point
def fill_pairs(pairs: Annotated[np.ndarray, writes(PAIR)], data: Annotated[np.ndarray, writes(np.uint8)]):
    for index in range(len(pairs)):
        pair = pairs[index]
        pair.total = data[index] * 10 + pair.size
        pair.size = pair.total
        data[index] = data[index] + 100


@entry_point
def is_positive(number):
    if number == 13:
        raise ValueError
    return number > 0


@operation("int64")
def _volatile_byte(builder, address):
    from llvmlite import ir

    byte = builder.load_atomic(builder.inttoptr(address, ir.IntType(8).as_pointer()), "seq_cst", 1)
    return builder.zext(byte, address.type)


@entry_point
def wait_for_answer(flags: Annotated[np.ndarray, writes(np.uint8)]):
    flags[0] = 1
    while not _volatile_byte(int64(flags.ctypes.data) + 1):
        pass


GRID = np.arange(240, 252).reshape(3, 4)
LAYOUTS = {
    "bytes": GRID.astype(np.uint8),
    "words": GRID,
    "read-only": np.frombuffer(GRID.tobytes(), GRID.dtype).reshape(3, 4),
    "unaligned": np.frombuffer(b"." + GRID.tobytes(), GRID.dtype, offset=1).reshape(3, 4),
    "transposed": GRID.T,
    "strided": GRID[::-1, ::2],
    "empty": GRID[:0],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_is_read_may_have_any_layout_and_a_narrower_type(layout):
    rows = LAYOUTS[layout]
    total = sum(value * (200, 250)[index % 2] for row in rows.tolist() for index, value in enumerate(row))
    assert signed_sum(rows, False, 2**40) == total + 2**40
    assert signed_sum(rows, True, np.int32(-1)) == 1 - total


def test_records_and_bytes_widen_and_wrap():
    pairs, data = np.array([(1, 0), (255, 0)], PAIR), np.array([3, 200], np.uint8)
    assert not fill_pairs(pairs, data)
    assert pairs.tolist() == [(31, 31), (2255 % 256, 2255)]
    assert data.tolist() == [103, 44]


def test_truth_values_and_exceptions():
    assert is_positive(2**63 - 1) == 1
    assert is_positive(-(2**63)) == 0
    with pytest.raises(RuntimeError):
        is_positive(13)


@pytest.mark.parametrize("arguments", [(1.5,), ("1",), (None,), ([1],), (2**63,), (), (1, 2), (np.array([None]),)])
def test_wrong_arguments_raise(arguments):
    with pytest.raises((TypeError, ValueError, OverflowError)):
        is_positive(*arguments)


@pytest.mark.parametrize("rows", [GRID[0], GRID.astype(float), GRID.astype(object)], ids=["rank", "floats", "objects"])
def test_an_array_that_would_be_misread_is_refused(rows):
    with pytest.raises(TypeError):
        signed_sum(rows, False, 0)


@pytest.mark.parametrize("data", [np.frombuffer(b"ab", np.uint8), np.ones(2, np.int8), np.ones(4, np.uint8)[::2]])
def test_only_an_array_that_fits_is_written(data):
    before = data.tobytes()
    with pytest.raises(TypeError, match="writable, aligned and contiguous"):
        fill_pairs(np.zeros(2, PAIR), data)
    assert data.tobytes() == before


LARGE = np.arange(200_000)


@entry_point
def prints():
    print(1)


@entry_point
def reads_by_address(index):
    return LARGE[index]


@pytest.mark.parametrize("function", [prints, reads_by_address], ids=["prints", "reads"])
def test_code_that_needs_numba_to_run_is_refused(function):
    with pytest.raises(RuntimeError, match="can't run without numba"):
        function.load()


def test_the_bitcode_names_no_cpu():
    import llvmlite.binding as llvm

    from batch2048.solvers.built_in.kernel import solve_boards

    text = str(llvm.parse_bitcode(solve_boards.bitcode()))
    assert not [word for word in ("target-cpu", "target-features", "llvm.x86", "llvm.aarch64") if word in text]


def test_python_runs_during_a_call():
    flags = np.zeros(2, np.uint8)
    waiter = threading.Thread(target=wait_for_answer, args=(flags,), daemon=True)
    waiter.start()
    while waiter.is_alive() and not flags[0]:
        waiter.join(0.01)
    flags[1] = 1
    waiter.join()
    assert flags[0] == 1


@pytest.fixture
def entry(tmp_path, monkeypatch):
    monkeypatch.setenv("BATCH2048_CACHE_DIR", str(tmp_path))
    return CodeFile("name", b"source", "machine")


def test_any_damage_is_noticed(entry, tmp_path):
    entry.write(b"some code")
    files = list(tmp_path.glob("*/*.cached/*"))
    assert len(files) == 2
    for file in files:
        assert entry.read() == b"some code"
        whole = file.read_bytes()
        number = int.from_bytes(whole)
        flipped = [(number ^ 1 << bit).to_bytes(len(whole)) for bit in range(8 * len(whole))]
        for damaged in (*flipped, *(whole[:length] for length in range(len(whole))), whole + b"\0"):
            file.write_bytes(damaged)
            assert entry.read() is None
        entry.write(b"some code")


def test_code_for_another_machine_is_not_taken_under_our_name(entry, tmp_path):
    entry.write(b"ours")
    (ours,) = tmp_path.glob("*/*.cached")
    CodeFile("name", b"source", "another machine").write(b"theirs")
    assert entry.read() == b"ours"
    (theirs,) = set(tmp_path.glob("*/*.cached")) - {ours}
    shutil.rmtree(ours)
    theirs.rename(ours)
    assert entry.read() is None


def test_only_unused_entries_are_removed(entry, tmp_path):
    used = CodeFile("used", b"source", "machine")
    entry.write(b"old")
    used.write(b"used")
    (tmp_path / "batch2048/not ours").mkdir()
    for folder in tmp_path.glob("*/*"):
        os.utime(folder, (0, 0))
    assert used.read() == b"used"
    CodeFile("name", b"edited source", "machine").write(b"new")
    assert (entry.read(), used.read(), len(list(tmp_path.glob("*/*")))) == (None, b"used", 3)


def test_a_users_folder_is_filled_once_and_again_after_damage(entry):
    fills = []

    def fill(draft):
        fills.append(draft)
        (draft / "inner").mkdir()
        (draft / "inner/program").write_text("text")

    folder = cache.cached_folder("key", fill)
    assert (cache.cached_folder("key", fill), len(fills)) == (folder, 1)
    (folder / "inner/program").rename(folder / "inner/other")
    assert (cache.cached_folder("key", fill) / "inner/program").read_text() == "text"
    with pytest.raises(ZeroDivisionError):
        cache.cached_folder("another", lambda draft: 1 / 0)
    assert list(folder.parent.iterdir()) == [folder]
    assert os.name != "posix" or folder.parent.stat().st_mode & 0o077 == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs prctl")
def test_a_system_that_forbids_executable_memory_is_named():
    batch2048.solve([[2]])
    script = """
import ctypes, sys, batch2048
PR_SET_MDWE = 65
if ctypes.CDLL(None).prctl(PR_SET_MDWE, 1, 0, 0, 0):  # a kernel before 6.3
    import llvmlite.binding
    llvmlite.binding.ffi.lib.LLVMPY_TryAllocateExecutableMemory = lambda: 13
from batch2048.cli import main
sys.exit(main(["judge"]))
"""
    done = subprocess.run([sys.executable, "-c", script], input="1\n2\n", capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "forbids making memory executable" in done.stderr


def test_a_file_without_source_has_no_digest():
    assert digest_with_imports("<string>") is None


class Install:
    """A copy of the package, with one small entry point whose constant comes from two imports away."""

    def __init__(self, folder):
        self.folder, self.package = folder, folder / "batch2048"
        shutil.copytree(PACKAGE, self.package, ignore=shutil.ignore_patterns("__pycache__"))
        (self.package / "solvers/far.py").write_text("STEP = 1\n")
        (self.package / "near.py").write_text("from batch2048.solvers import (\n    far,\n)\nSTEP = far.STEP\n")
        (self.package / "probe.py").write_text(
            "from typing import Annotated\n"
            "from batch2048.compiling import entry_point, reads\n"
            "from batch2048.near import STEP\n"
            "@entry_point\n"
            "def step(numbers: Annotated[object, reads(int)]):\n"
            "    return max(numbers[0], 0) + STEP\n"
        )

    def python(self, script, **settings):
        inherited = {name: value for name, value in os.environ.items() if name != "BATCH2048_CACHE_DIR"}
        home = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"], str(self.folder / "home"))
        environment = inherited | home | {"PYTHONPATH": str(self.folder), "PYTHONDONTWRITEBYTECODE": "1"} | settings
        preamble = "import sys, numpy; from batch2048.probe import step; numbers = numpy.array([41])\n"
        command = [sys.executable, "-c", preamble + script]
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    def step(self, **settings):
        """The answer, and whether it took compiling."""
        done = self.python("print(step(numbers)); assert 'numba' not in sys.modules", **settings)
        return int(done.stdout), "compiling" in done.stderr

    def ship(self):
        """Leaves the bitcode where a wheel has it, and the cache empty."""
        shipped = self.package / SHIPPED.relative_to(PACKAGE)
        self.step()
        (self.package / "__pycache__").rename(shipped)
        shutil.rmtree(next(shipped.glob("*.object-*")))

    def digest(self):
        return self.python("import batch2048.compiling as c; print(c.source_digest())").stdout


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_only_what_changes_the_code_compiles_again(install):
    assert install.step() == (42, True)
    digest = install.digest()
    (install.package / "other.py").write_text("OTHER = 1")
    assert install.digest() != digest
    assert install.step(NUMBA_NUM_THREADS="1") == (42, False)
    (install.package / "solvers/far.py").write_text("STEP = 2\n")
    assert install.step() == (43, True)
    assert install.step(BATCH2048_CPU="generic") == (43, False)
    assert len(list(install.package.glob("__pycache__/*.object-*"))) == 3
    for file in install.package.glob("__pycache__/*/code"):
        file.write_bytes(file.read_bytes()[:-100])
    assert install.step() == (43, True)


def test_a_read_only_install_uses_the_users_folder(install):
    (install.package / "__pycache__").write_text("in the way, also for root")
    assert [install.step(), install.step()] == [(42, True), (42, False)]
    assert len(list(install.folder.glob("home/**/*.cached"))) == 2


def test_users_numba_settings_do_not_reach_the_code(install):
    install.step()
    (plain,) = install.package.glob("__pycache__/*.object-*")
    (install.folder / ".numba_config.yaml").write_text("boundscheck: 1")
    settings = {"NUMBA_DISABLE_JIT": "1", "NUMBA_OPT": "0", "NUMBA_DEBUGINFO": "1", "NUMBA_CPU_NAME": "generic"}
    assert install.step(BATCH2048_CACHE_DIR=str(install.folder / "other"), **settings) == (42, True)
    assert (install.folder / "other/batch2048" / plain.name / "code").read_bytes() == (plain / "code").read_bytes()


def test_shipped_bitcode_needs_no_numba_and_no_cache_until_the_source_is_edited(install):
    install.ship()
    script = "sys.modules['numba'] = None\ntry: print(step(numbers))\nexcept ValueError as error: print(error)"
    done = install.python(script, BATCH2048_CACHE_DIR=str(install.package / "probe.py"))
    assert done.stdout == "42\n"
    assert [done.stderr.count(word) for word in ("compiling", "BATCH2048_CACHE_DIR", "\n")] == [0, 1, 1]
    (install.package / "solvers/far.py").write_text("STEP = 2\n")
    assert "pip install numba" in install.python(script).stdout


def test_an_edit_during_a_run_is_not_compiled_under_the_old_name(install):
    script = """
open("batch2048/solvers/far.py", "w").write("STEP = 2")
try: step(numbers)
except RuntimeError as error: print(error)
"""
    assert "its source has changed" in install.python(script).stdout


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threads_and_a_fork_in_the_middle_of_compiling(install):
    script = """
import os, signal, time
from concurrent.futures import ThreadPoolExecutor
calls = ThreadPoolExecutor(4).map(step, [numbers] * 4)
while "multiprocessing" not in sys.modules:  # imported under the lock, for the notice
    time.sleep(0.001)
if os.fork() == 0:
    signal.alarm(200)
    os._exit(step(numbers.astype("i1")))
print(*calls, os.waitstatus_to_exitcode(os.wait()[1]))
"""
    done = install.python(script)
    assert done.stdout == "42 42 42 42 42\n"
    assert done.stderr.count("compiling") == 1


def test_a_warm_run_imports_no_numba():
    batch2048.solve([[2, 2], [0, 4]])
    script = "import sys, batch2048; print(batch2048.solve([[2, 2], [0, 4]]).max_tile, 'numba' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(PACKAGE).parent, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("8 False\n", "")
