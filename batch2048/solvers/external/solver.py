"""A user's program or Python function behind the solver interface."""

import hashlib
import math
import os
import re
import shlex
import shutil
import signal
import sys
import time
from pathlib import Path
from typing import Any

from batch2048.boards import UNLIMITED
from batch2048.errors import UserError, excerpt
from batch2048.rules import Board, judge_text
from batch2048.solvers.external.link import Reply, ask_warden, dismiss_warden
from batch2048.solvers.interface import CRASHED, OK, TIMEOUT, Outcomes, Stop, Work

_NUMBER = re.compile(r"[+-]?[0-9]{1,18}")
_HOST = str(Path(__file__).with_name("host.py"))


class _UsersSolver:
    built_in = deepens = takes_rectangles = False
    time_limit = 10.0
    max_depth = UNLIMITED
    version = ""

    def __init__(self, name: str) -> None:
        if os.name != "posix":
            raise UserError(f"solver {name}: users' solvers need Linux or macOS; on Windows, use WSL")
        self.name = name

    def request(self, board: Board, depth: float) -> dict[str, Any]:
        raise NotImplementedError

    def release(self) -> None:
        dismiss_warden()

    def solve(self, work: Work, stop: Stop) -> Outcomes:
        outcomes, deadline = Outcomes.blank(len(work.boards)), time.monotonic() + work.time_slice
        for row, depth in enumerate(work.boards.depths.tolist()):
            if row and (stop.is_set() or time.monotonic() > deadline):
                return outcomes.take(slice(row))
            request = self.request(work.boards.as_list(row), math.inf if depth == UNLIMITED else depth)
            reply = ask_warden(request | {"limit": work.per_board}, stop)
            if reply["ended"] == "exit" and reply["status"] == -signal.SIGKILL:  # perhaps not its own doing
                reply = ask_warden(request | {"limit": work.per_board}, stop)
            outcomes.set(row, seconds=reply["seconds"], peak_mb=reply["peak_mb"], **_verdict(reply, work.per_board))
        return outcomes


class Command(_UsersSolver):
    def __init__(self, name: str, command: str) -> None:
        super().__init__(name)
        try:
            self.words = shlex.split(command)
        except ValueError as error:
            raise UserError(f"solver {name}: can't split its command: {error}") from None

    def request(self, board: Board, depth: float) -> dict[str, Any]:
        return {"command": [word.replace("{depth}", str(depth)) for word in self.words], "input": judge_text(board)}

    def prepare(self) -> None:
        reply = ask_warden(self.request([[2]], 1) | {"limit": 0}, Stop())
        if reply["ended"] == "unstarted":
            hint = f"; write ./{self.words[0]}" if Path(self.words[0]).is_file() and "/" not in self.words[0] else ""
            raise UserError(f"solver {self.name}: can't start {excerpt(self.words[0], 200)}: {reply['errors']}{hint}")
        files = [shutil.which(self.words[0]) or "", *self.words[1:]]
        self.version = _digest(*files)


class Function(_UsersSolver):
    takes_rectangles = True

    def __init__(self, name: str, target: str) -> None:
        super().__init__(name)
        module, _, function = target.rpartition(":")
        if not module or not function:
            raise UserError(f"solver {name}: write {name}=py:MODULE_OR_FILE:FUNCTION")
        self.target = [module, function]

    def request(self, board: Board, depth: float) -> dict[str, Any]:
        host = [sys.executable, "-P", _HOST, *self.target, self.version]  # an edited file is loaded anew
        return {"host": host, "path": list(map(str, sys.path)), "call": [board, depth]}

    def prepare(self) -> None:
        reply = ask_warden(self.request([], 0) | {"call": None}, Stop())
        if reply["ended"] != "returned":
            cause = reply["errors"].strip().rpartition("\n")[2] or "it ended while it was being imported"
            raise UserError(f"solver {self.name}: can't load {':'.join(self.target)}: {cause}")
        self.version = _digest(reply["output"], self.target[1])


def _digest(*words: str) -> str:
    """A word that names a file counts by that file's content."""
    digest = hashlib.sha256()
    for word in words:
        if os.path.isfile(word) and os.access(word, os.R_OK):
            with open(word, "rb") as stream:
                word = hashlib.file_digest(stream, "sha256").hexdigest()
        digest.update(repr(word).encode())
    return digest.hexdigest()[:12]


def _verdict(reply: Reply, limit: float) -> dict[str, object]:
    output, status = reply["output"].strip(), reply["status"]
    if reply["ended"] in ("exit", "returned") and not status and _NUMBER.fullmatch(output):
        return {"status": OK, "tile": int(output)}
    if reply["ended"] == "exit" and status < 0:
        cause = f"killed by signal {-status} ({signal.strsignal(-status)})"
    else:
        printed = f"printed {excerpt(output)}, which is not one number" if output else "printed nothing"
        cause = {
            "timeout": f"no answer in {limit:g} s",
            "flood": f"stopped for flooding its output, which began {excerpt(output)}",
            "unstarted": "could not start",
            "raised": "raised an exception",
            "returned": f"returned {excerpt(output)}, which is not a whole number",
            "exit": f"exit status {status}" + ("" if status else f", but {printed}"),
        }[reply["ended"]]
    errors = reply["errors"].strip()
    return {
        "status": TIMEOUT if reply["ended"] == "timeout" else CRASHED,
        "error": f"{cause}; standard error ends: {errors}" if errors else cause,
    }
