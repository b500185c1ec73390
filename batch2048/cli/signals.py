"""Ctrl-C and SIGTERM both unwind the command as KeyboardInterrupt. A second one ends it at once."""

import _thread
import os
import signal
import sys
import threading
from types import FrameType


class Signals:
    def __init__(self) -> None:
        self.received: int | None = None
        self._unwinding = False
        self._pid = os.getpid()
        # One that is ignored stays so, as Ctrl-C is for a script's background job.
        heeded = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) != signal.SIG_IGN]
        self._handlers = {number: signal.signal(number, self._interrupt) for number in heeded}
        self._hook, sys.unraisablehook = sys.unraisablehook, self._swallowed

    def restore(self) -> None:
        sys.unraisablehook = self._hook
        if not self.received:
            for number, handler in self._handlers.items():
                signal.signal(number, handler)

    def _interrupt(self, number: int, _frame: FrameType | None) -> None:
        if self._unwinding or os.getpid() != self._pid:  # a forked child has nothing of its own to unwind
            os._exit(128 + number)
        self.received, self._unwinding = self.received or number, True
        raise KeyboardInterrupt

    def _swallowed(self, unraisable: "sys.UnraisableHookArgs") -> None:
        """An interrupt that lands in a finalizer, or in a callback of LLVM's, is lost. Send it again."""
        if unraisable.exc_type is KeyboardInterrupt:
            self._unwinding = False
            threading.Timer(0.01, _thread.interrupt_main, [self.received or signal.SIGINT]).start()
        elif not self.received:
            self._hook(unraisable)
