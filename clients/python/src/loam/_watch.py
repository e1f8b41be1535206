"""Server-Sent Events, read as an iterator that resumes by itself."""

import contextlib
import math
import os
import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ._errors import InvalidError, LoamError, UnavailableError, from_problem
from ._runtime import Mailbox
from ._transport import Effect, Reply, Request, Transport
from ._twofold import Awaiting, Blocking, finish, twofold
from ._values import Duration, Key, optional_instant, seconds

# A quiet server sends a heartbeat at least this often.
_HEARTBEAT_SECONDS = 15
_READ_AHEAD_EVENTS = 16
_RECONNECT_SECONDS = 0.1


@dataclass(frozen=True)
class Change:
    """One thing that happened to one node, such as a "put", an "expire" or a "publish"."""

    op: str
    key: Key
    value: Any
    has_value: bool = field(default=True, compare=False, repr=False)
    """A put has none if it is too large for an event, and a snapshot if the key is missing."""


@dataclass(frozen=True)
class Event:
    """What one commit did, or a gap, whose revision is the last one that was missed."""

    revision: int
    time: datetime | None
    changes: tuple[Change, ...]
    by: str | None = None
    """The token's name, or the system's user."""

    @property
    def is_gap(self) -> bool:
        """Whether commits were missed because their history is gone. Read the key afresh."""
        return not self.changes


def to_event(fields: dict[str, Any]) -> Event:
    changes = tuple(
        Change(change["op"], tuple(change["key"]), change.get("value"), "value" in change)
        for change in fields.get("changes", ())
    )
    time = optional_instant(fields.get("time"))
    return Event(fields["revision"], time, changes, fields.get("by"))


class _Follower:
    """Reads one process's stream in the background, a few events ahead of its consumer."""

    def __init__(self, transport: Transport, target: str, snapshot: bool) -> None:
        self._needs_snapshot = snapshot
        self.process = os.getpid()
        self.is_closed = False
        self.returned = self._received = self._waiting_count = 0
        self._transport = transport
        self._target = target
        self._lock = threading.Lock()
        self._events: Mailbox[Event | LoamError | None] = transport.runtime.mailbox()
        self._room: Mailbox[bool] = transport.runtime.mailbox()
        for _ in range(_READ_AHEAD_EVENTS):
            self._room.put(True)

    async def start(self, after: int | None) -> None:
        self._reply = await self._open(after)
        self._received = self.returned = int(self._reply.header("loam-revision"))
        self._hasten: Callable[[], object] = self._transport.runtime.spawn(
            self._follow(), "loam-watch"
        )

    async def take(self, timeout: float | None) -> Event | None:
        found = await self._events.get(timeout)
        if self.is_closed:
            self._events.put(None)  # It wakes the next consumer.
            return None
        if isinstance(found, LoamError):
            self.close()
            raise found
        if found is not None:
            self._room.put(True)
            with self._lock:
                self._waiting_count -= 1
                self.returned = found.revision if self._waiting_count else self._received
        return found

    def close(self) -> None:
        self.is_closed = True
        # In a forked child the connection is the parent's, and would end there too.
        if self.process == os.getpid():
            self._room.put(True)
            self._events.put(None)
            self._reply.connection.stream.interrupt()
            self._hasten()

    async def _open(self, after: int | None) -> Reply:
        # A stream that is cut off before its snapshot starts afresh.
        target = self._target + "?snapshot" if self._needs_snapshot else self._target
        resume = "" if after is None or self._needs_snapshot else f"Last-Event-ID: {after:d}\r\n"
        reply = await self._transport.send(
            Request("GET", target, Effect.READ, None, resume, _HEARTBEAT_SECONDS, True)
        )
        if not reply.header("loam-revision"):
            reply.connection.stream.close()
            raise from_problem(reply.status, b"")
        return reply

    async def _follow(self) -> None:
        try:
            while True:
                # A lost stream is no failure: the next one starts where this one ended.
                stream = self._reply.connection.stream
                with contextlib.suppress(UnavailableError, OSError), contextlib.closing(stream):
                    await self._read_stream()
                if not await self._reconnect():
                    return
        except LoamError as failure:
            self._events.put(failure)
        except Exception as fault:
            self._events.put(LoamError(f"the watch has failed: {fault!r}"))

    async def _reconnect(self) -> bool:
        while not self.is_closed:
            await self._transport.runtime.sleep(_RECONNECT_SECONDS)
            with contextlib.suppress(UnavailableError):
                self._reply = await self._open(self._received)
                return True
        return False

    async def _read_stream(self) -> None:
        fields: dict[bytes, bytes] = {}
        unfinished: list[bytes] = []
        while not self.is_closed and (piece := await self._reply.connection.read_piece()):
            *ends, rest = piece.split(b"\n")
            for end in ends:
                name, _, text = b"".join([*unfinished, end]).partition(b":")
                unfinished.clear()
                if name.strip() or text:
                    fields[name] = text.strip()
                elif not self.is_closed:
                    await self._dispatch(fields)
                    fields = {}
            unfinished.append(rest)

    async def _dispatch(self, fields: dict[bytes, bytes]) -> None:
        if fields.get(b"event") == b"error":
            raise from_problem(500, fields[b"data"])
        if b"data" in fields:
            event = to_event(self._transport.decode(fields[b"data"]))
            self._needs_snapshot = False
            await self._room.get()
            with self._lock:
                self._waiting_count += 1
                self._received = event.revision
            self._events.put(event)
        elif b"id" in fields:
            with self._lock:
                self._received = int(fields[b"id"])
                if not self._waiting_count:
                    self.returned = self._received


class BaseWatch:
    def __init__(
        self, transport: Transport, target: str, after: int | None, snapshot: bool = False
    ) -> None:
        if snapshot and after is not None:
            raise InvalidError("give either snapshot or after, not both")
        self._owes_snapshot = snapshot
        self._transport = transport
        self._target = target
        self._after = after
        self._follower: _Follower | None = None
        self._is_closed = False

    @property
    def position(self) -> int:
        """The revision up to which every event has been returned. Resume from it."""
        return self._follower.returned if self._follower else self._after or 0

    @twofold
    async def poll(self, timeout: Duration | None = None) -> Event | None:
        """Waits for the next event; None if the time runs out or the watch is closed."""
        return await self._poll(math.inf if timeout is None else seconds(timeout))

    @twofold
    async def close(self) -> None:
        self._close()

    async def _poll(self, timeout: float) -> Event | None:
        follower = await self._begin()
        wait = None if timeout == math.inf else max(timeout, 0)
        event = await follower.take(wait) if follower else None
        if event is not None:
            self._owes_snapshot = False
        return event

    def _close(self) -> None:
        self._is_closed = True
        if self._follower:
            self._follower.close()

    async def _begin(self) -> _Follower | None:
        """Returns this process's follower, unless the watch is closed."""
        earlier = self._follower
        if self._is_closed or (earlier and earlier.is_closed):
            return None
        if earlier and earlier.process == os.getpid():
            return earlier
        follower = _Follower(self._transport, self._target, self._owes_snapshot)
        await follower.start(earlier.returned if earlier else self._after)
        if self._is_closed or self._follower is not earlier:
            # Another task has closed or begun it meanwhile.
            follower.close()
            return await self._begin()
        self._follower = follower
        return follower


class Watch(BaseWatch, Blocking):
    """The events of a key or a topic, in commit order. Iterate over it, or poll it.

    It has begun when it is returned, and reconnects until it is closed, which any thread may do.
    A forked child gets a copy, which goes on from the same position by itself.
    """

    def __init__(
        self, transport: Transport, target: str, after: int | None, snapshot: bool = False
    ) -> None:
        super().__init__(transport, target, after, snapshot)
        finish(self._begin())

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


class AsyncWatch(BaseWatch, Awaiting):
    """A Watch for asyncio. It begins when it is entered, awaited or first read."""

    def __await__(self) -> Generator[Any, None, "AsyncWatch"]:
        return self.__aenter__().__await__()

    def __aiter__(self) -> "AsyncWatch":
        return self

    async def __anext__(self) -> Event:
        event = await self.poll()
        if event is None:
            raise StopAsyncIteration
        return event

    async def __aenter__(self) -> "AsyncWatch":
        await self._begin()
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self.close()
