"""Runs users' code for one worker, and sees that none of it outlives its time or that worker.

This is a script on the standard library alone, because a program's peak memory is never reported
below that of the process that started it. Requests and replies are lines of JSON:

    {"command": [...], "input": "...", "limit": 10}               run a program once
    {"host": [...], "path": [...], "call": [...], "limit": 10}    call a function; see host.py

    {"ended": "exit" | "timeout" | "flood" | "unstarted" | "returned" | "raised",
     "status": ..., "output": ..., "errors": ..., "seconds": ..., "peak_mb": ...}
"""

import ctypes
import json
import math
import os
import select
import signal
import sys
import time
from contextlib import suppress

MOST_OUTPUT = 2**20
ERRORS_KEPT = 500
LOAD_SECONDS = 120
IDLE_SECONDS = 10  # then functions are unloaded: a cluster's workers outlive the run
PR_SET_CHILD_SUBREAPER = 36
RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
REQUESTS = 0

BLANK = {"status": 0, "output": "", "errors": "", "seconds": math.nan, "peak_mb": math.nan}


class Child:
    """A process in a group of its own, with pipes for its three standard streams."""

    def __init__(self, command: list[str]) -> None:
        (stdin, self.stdin), (self.stdout, stdout), (self.stderr, stderr) = os.pipe(), os.pipe(), os.pipe()
        theirs, self.pipes = (stdin, stdout, stderr), {self.stdin, self.stdout, self.stderr}
        try:
            self.pid = os.posix_spawnp(
                command[0],
                command,
                os.environ,
                file_actions=[(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate(theirs)],
                setpgroup=0,
                setsigmask=(),
                setsigdef=(signal.SIGPIPE, signal.SIGINT, signal.SIGXFSZ),
            )
        except (OSError, ValueError):
            self.close(*self.pipes)
            raise
        finally:
            self.close(*theirs)
        os.set_blocking(self.stdin, False)

    def close(self, *pipes: int) -> None:
        for pipe in pipes:
            os.close(pipe)
        self.pipes.difference_update(pipes)

    def has_exited(self) -> bool:
        """It is left unreaped, so that its number can't pass to another process before `end`."""
        return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def end(self) -> dict:
        kill(-self.pid)
        kill(self.pid)  # it may have left its group
        _, status, usage = os.wait4(self.pid, 0)
        self.close(*self.pipes)
        return {"status": os.waitstatus_to_exitcode(status), "peak_mb": round(usage.ru_maxrss / RSS_PER_MB, 1)}


class Warden:
    def __init__(self, owner: int) -> None:
        self.owner, self.dismissed = owner, False
        self.children: dict[str, Child] = {}  # the running program, and a host for each function
        self.signalled, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "dismissed", True))
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        if sys.platform == "linux":  # orphans become our children, even those that started a session
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def serve(self) -> None:
        try:
            while True:
                idle_from = time.monotonic()
                while REQUESTS not in self.wait([REQUESTS], [], math.inf)[0]:
                    if time.monotonic() > idle_from + IDLE_SECONDS:
                        self.end(*self.children)
                if not (line := sys.stdin.readline()).endswith("\n"):
                    return
                request = json.loads(line)
                try:
                    reply = self.run(request) if "command" in request else self.call(request)
                except (OSError, ValueError) as error:
                    reply = {"ended": "unstarted", "errors": getattr(error, "strerror", None) or str(error)}
                with suppress(BrokenPipeError):
                    os.write(1, json.dumps(BLANK | reply | {"output": reply.get("output", "")[:4096]}).encode() + b"\n")
        finally:
            self.end(*self.children)

    def run(self, request: dict) -> dict:
        began = time.perf_counter()
        child = self.children[""] = Child(request["command"])
        reply = self.talk(child, request["input"], began, request["limit"], one_line=False)
        return reply | self.end("")

    def call(self, request: dict) -> dict:
        key = str(request["host"])
        exchanges = [(request["call"], request["limit"])] if request["call"] else []
        if key not in self.children:
            self.children[key] = Child(request["host"])
            exchanges.insert(0, (request["path"], LOAD_SECONDS))
        for message, limit in exchanges:
            reply = self.talk(self.children[key], json.dumps(message) + "\n", time.perf_counter(), limit, one_line=True)
            if reply["ended"] != "returned":
                return reply | {"output": "", "status": self.end(key)["status"]}
            reply |= json.loads(reply["output"])
        return reply

    def talk(self, child: Child, text: str, began: float, limit: float, one_line: bool) -> dict:
        """Sends the text, and listens until the child exits or, if asked, has written a line."""
        message, output, errors, ended = text.encode(), b"", b"", ""
        readers = [child.stdout, child.stderr]
        while not ended:
            exited, seconds = child.has_exited(), time.perf_counter() - began
            readable, writable = self.wait(readers, [child.stdin] * bool(message), 0 if exited else limit - seconds)
            if writable:
                try:
                    message = message[os.write(child.stdin, message) :]
                except BrokenPipeError:
                    message = b""
                if not message and not one_line:
                    child.close(child.stdin)
            for pipe in readable:
                if not (data := os.read(pipe, MOST_OUTPUT)):
                    readers.remove(pipe)
                elif pipe == child.stdout:
                    output += data
                else:
                    errors = (errors + data)[-ERRORS_KEPT:]
            if len(output) > MOST_OUTPUT:
                ended = "flood"
            elif exited:
                ended = "exit"
            elif one_line and output.endswith(b"\n"):
                ended = "returned"
            elif seconds >= limit:
                ended = "timeout"
        return {
            "ended": ended,
            "output": output.decode(errors="replace").strip(),
            "errors": errors.decode(errors="replace").replace("\0", ""),
            "seconds": round(seconds, 6),
        }

    def wait(self, readers: list[int], writers: list[int], seconds: float) -> tuple[list[int], list[int]]:
        readable, writable, _ = select.select([*readers, self.signalled], writers, [], min(max(seconds, 0), 0.1))
        if self.signalled in readable:
            os.read(self.signalled, 4096)
            readable.remove(self.signalled)
        if self.dismissed or os.getppid() != self.owner:
            sys.exit()
        return readable, writable

    def end(self, *keys: str) -> dict:
        """Ends those children and every orphan. Returns how the last of them ended."""
        ending = {}
        for key in keys:
            ending = self.children.pop(key).end()
        while orphans := own_children() - {child.pid for child in self.children.values()}:
            for pid in orphans:
                kill(pid)
                os.waitpid(pid, 0)
        return ending


def kill(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, signal.SIGKILL)


def own_children() -> set[int]:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
    except (ChildProcessError, FileNotFoundError):  # none, or no way to find them
        return set()
    children = set()
    for pid in pids:
        with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                children.add(pid)
    return children


if __name__ == "__main__":
    Warden(owner=int(sys.argv[1])).serve()
