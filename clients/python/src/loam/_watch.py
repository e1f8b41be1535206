"""Server-Sent Events, read as an iterator that resumes by itself."""

import contextlib
import os
import queue
import socket
import threading
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ._errors import LoamError, UnavailableError, from_problem
from ._transport import NETWORK_ERRORS, Effect, Exchange, Request, Transport
from ._values import Duration, Key, instant, seconds

# A quiet server sends a heartbeat at least every 15 seconds.
_SILENCE_SECONDS = 40
_READ_AHEAD_EVENTS = 16
_RECONNECT_SECONDS = 0.1


@dataclass(frozen=True)
class Change:
    """One thing that happened to one node, such as a "put", an "expire" or a "publish"."""

    op: str
    key: Key
    value: Any


@dataclass(frozen=True)
class Event:
    """What one commit did, or a gap, whose revision is the last one that was missed."""

    revision: int
    time: datetime | None
    changes: tuple[Change, ...]

    @property
    def is_gap(self) -> bool:
        """Whether commits were missed because their history is gone. Read the key afresh."""
        return not self.changes


class Watch:
    """The events of a key or a topic, in commit order. Iterate over it, or poll it.

    It has begun when it is returned, and reconnects until it is closed, which any thread may do.
    A forked child gets a copy, which goes on from the same position by itself.
    """

    def __init__(self, transport: Transport, target: str, after: int | None) -> None:
        self._transport = transport
        self._target = target
        self._begin(after)

    def _begin(self, after: int | None) -> None:
        self._exchange = self._open(after)
        self._received = self._returned = int(self._exchange.response.headers["Loam-Revision"])
        self._reset()
        threading.Thread(target=self._follow, name="loam-watch", daemon=True).start()

    def _reset(self) -> None:
        """Makes all that threads share. A forked child has none of its parent's threads."""
        self._waiting_count = 0
        self._lock = threading.Lock()
        self._events: queue.Queue[Event | LoamError | None] = queue.Queue()
        self._room = threading.Semaphore(_READ_AHEAD_EVENTS)
        self._closed = threading.Event()
        self._process = os.getpid()

    @property
    def position(self) -> int:
        """The revision up to which every event has been returned. Resume from it."""
        return self._returned

    def poll(self, timeout: Duration | None = None) -> Event | None:
        """Waits for the next event; None if the time runs out or the watch is closed."""
        if self._process != os.getpid():
            if self._closed.is_set():
                return None
            self._begin(self._returned)
        try:
            found = self._events.get(timeout=None if timeout is None else seconds(timeout))
        except queue.Empty:
            return None
        if found is None or self._closed.is_set():
            self._events.put(None)
            return None
        if isinstance(found, LoamError):
            self.close()
            raise found
        self._room.release()
        with self._lock:
            self._waiting_count -= 1
            self._returned = found.revision if self._waiting_count else self._received
        return found

    def close(self) -> None:
        if self._process != os.getpid():
            # The connection is the parent's, and shutting it down would end it there too.
            self._closed = threading.Event()
            self._closed.set()
            return
        self._closed.set()
        self._room.release()
        self._events.put(None)
        # It wakes the reader, and fails only if the connection has ended already.
        with contextlib.suppress(OSError):
            socket.socket.shutdown(self._exchange.sock, socket.SHUT_RDWR)

    def __iter__(self) -> "Watch":
        return self

    def __next__(self) -> Event:
        event = self.poll()
        if event is None:
            raise StopIteration
        return event

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _open(self, after: int | None) -> Exchange:
        headers = {} if after is None else {"Last-Event-ID": str(after)}
        exchange = self._transport.open(Request("GET", self._target, Effect.READ, None, headers))
        exchange.sock.settimeout(_SILENCE_SECONDS)
        return exchange

    def _follow(self) -> None:
        try:
            while True:
                # A lost stream is no failure: the next one starts where this one ended.
                with (
                    contextlib.suppress(UnavailableError, *NETWORK_ERRORS),
                    contextlib.closing(self._exchange.connection),
                    self._exchange.response,
                ):
                    self._read_stream()
                if not self._reconnect():
                    return
        except LoamError as failure:
            self._events.put(failure)
        except Exception as fault:
            self._events.put(LoamError(f"the watch has failed: {fault!r}"))

    def _reconnect(self) -> bool:
        while not self._closed.wait(_RECONNECT_SECONDS):
            with contextlib.suppress(UnavailableError):
                self._exchange = self._open(self._received)
                return True
        return False

    def _read_stream(self) -> None:
        fields: dict[bytes, bytes] = {}
        while not self._closed.is_set():
            line = self._exchange.response.readline()
            if not line.endswith(b"\n"):
                return
            if line.strip():
                name, _, text = line.partition(b":")
                fields[name] = text.strip()
            else:
                self._dispatch(fields)
                fields = {}

    def _dispatch(self, fields: dict[bytes, bytes]) -> None:
        if fields.get(b"event") == b"error":
            raise from_problem(500, fields[b"data"])
        if b"data" in fields:
            event = _event(self._transport.decode(fields[b"data"]))
            self._room.acquire()
            with self._lock:
                self._waiting_count += 1
                self._received = event.revision
            self._events.put(event)
        elif b"id" in fields:
            with self._lock:
                self._received = int(fields[b"id"])
                if not self._waiting_count:
                    self._returned = self._received


def _event(fields: dict[str, Any]) -> Event:
    changes = tuple(
        Change(change["op"], tuple(change["key"]), change.get("value"))
        for change in fields.get("changes", ())
    )
    return Event(fields["revision"], instant(fields["time"]) if "time" in fields else None, changes)
