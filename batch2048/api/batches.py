"""Tables as an Arrow reader that passes errors and Ctrl-C on as they are, and ends the work when it is closed.

`RecordBatchReader.from_batches` can't be told of closing, and a reader that went through Arrow's C interface turns
every exception into a ValueError. The reader of Arrow's stream format has neither fault, so the tables go through that.
"""

import _thread
import io
import threading
from collections.abc import Generator
from contextlib import closing, suppress

import pyarrow as pa

from batch2048.errors import Notices, each_notice_once

_RETURN_SECONDS = 0.05  # for a library's compiled code to give control back to its caller

Tables = Generator[pa.Table, None, None]


class Batches(pa.ipc.RecordBatchStreamReader):
    def __init__(self, schema: pa.Schema, tables: Tables, said: Notices) -> None:
        """`said` are the run's notices so far."""
        self._stream = _Stream(_messages(schema, tables), said)
        super().__init__(self._stream)

    def close(self) -> None:
        self._stream.close()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        self._stream.is_read_by_library = True
        return super().__arrow_c_stream__(requested_schema)


class _Stream(io.RawIOBase):
    """A file that is written as it is read."""

    def __init__(self, messages: Generator[pa.Buffer, None, None], said: Notices) -> None:
        self._messages, self._said = messages, said
        self._unread = memoryview(b"")
        self._failure: str | None = None
        self.is_read_by_library = False

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> memoryview:
        """Arrow asks for no more than the rest of a message."""
        if self._failure:  # or a second try would find an end, and take the rows so far for all
            raise RuntimeError(f"the reader has ended: {self._failure}")
        try:
            if size and not self._unread:
                with each_notice_once(said=self._said):  # anew each time, since any thread may read
                    self._unread = memoryview(next(self._messages, b""))
            data, self._unread = self._unread[:size], self._unread[size:]
            return data
        except BaseException as error:
            self._failure = repr(error)
            if isinstance(error, KeyboardInterrupt) and self.is_read_by_library:
                # The library makes an error of its own of it, which its caller may swallow.
                threading.Timer(_RETURN_SECONDS, _thread.interrupt_main).start()
            raise
        finally:
            if self._failure:
                self._messages.close()

    def close(self) -> None:
        self._failure = self._failure or "it was closed"
        with suppress(ValueError):  # another thread is in the middle of a read, and ends the work after it
            self._messages.close()
        super().close()


def _messages(schema: pa.Schema, tables: Tables) -> Generator[pa.Buffer, None, None]:
    """The schema comes first and alone, so that no work starts before rows are read."""
    head = schema.serialize()
    with closing(tables):
        yield head
        for table in filter(len, tables):
            sink = pa.BufferOutputStream()
            pa.ipc.new_stream(sink, schema).write_table(table)
            yield sink.getvalue().slice(len(head))
