"""Optimistic transactions: note the revisions that were read, and commit only if they stand."""

import os
from collections import defaultdict
from typing import NoReturn

from ._errors import InvalidError
from ._operations import Operation, Operations, Result, reading, writing
from ._readset import ReadSet
from ._reservation import Reservation
from ._transport import Effect, Transport
from ._twofold import Awaiting, Blocking, twofold
from ._values import Frozen, Key


class Abort(BaseException):
    """Leaves a transaction's body. It is no Exception, so that a broad except lets it pass."""

    def __init__(self, transaction: "BaseTransaction") -> None:
        super().__init__("abort() leaves the transaction's body; do not catch this")
        self.transaction = transaction


class _Writes:
    """A transaction's writes in order, with an index of the keys that they change."""

    def __init__(self) -> None:
        self.all: list[Frozen] = []
        self._at: defaultdict[Key, list[int]] = defaultdict(list)
        self._beneath: defaultdict[Key, list[int]] = defaultdict(list)

    def add(self, write: Frozen, *keys: Key) -> None:
        for key in keys:
            self._at[key].append(len(self.all))
            for size in range(len(key)):
                self._beneath[key[:size]].append(len(self.all))
        self.all.append(write)

    def overlapping(self, key: Key) -> list[Frozen]:
        """Returns the writes at, above and beneath a key."""
        places = set(self._beneath.get(key, ()))
        for size in range(len(key) + 1):
            places.update(self._at.get(key[:size], ()))
        return [self.all[place] for place in sorted(places)]


class BaseTransaction(Operations):
    def __init__(self, transport: Transport, reservation: Reservation | None = None) -> None:
        self._reservation = reservation
        self._keys: set[Key] = set()
        self._reads = ReadSet(transport)
        self._writes = _Writes()
        # Each call builds on the one before, so those of several tasks take turns.
        self._turn = transport.runtime.limit(1)
        self._is_over = False
        self._process = os.getpid()

    @twofold
    async def publish(self, *topic: str, value: object) -> None:
        """Publishes a message if the transaction commits."""
        write = Frozen(writing("publish", topic, value=value))
        async with self._turn:
            self._check_open()
            self._writes.add(write)

    def abort(self) -> NoReturn:
        """Leaves the body, and discards the writes."""
        self._discard()
        raise Abort(self)

    async def _get(self, key: Key) -> Result:
        # What may be written back must not have faded.
        result = await self._read(reading("entry", key))
        return {"value": result["value"]["value"]} if result else result

    async def _read(self, operation: Operation) -> Result:
        async with self._turn:
            return await self._rehearse(operation)

    async def _change(self, operation: Operation) -> Result:
        async with self._turn:
            result = await self._rehearse(operation)
            self._note(operation)
            return result

    async def _write(self, operation: Operation) -> None:
        async with self._turn:
            self._note(operation)

    def _note(self, operation: Operation) -> None:
        self._check_open()
        self._keys.add(operation["key"])
        self._writes.add(Frozen(operation), operation["key"])

    async def _rehearse(self, operation: Operation) -> Result:
        """Returns what an operation gives after the writes so far, and commits nothing."""
        self._check_open()
        key, op = operation["key"], operation["op"]
        self._keys.add(key)
        earlier = self._writes.overlapping(key)
        if not earlier and op in ("entry", "stat"):
            return (await self._reads.read(key, [operation], rehearse=False))[0]
        operations = [reading("stat", key), *earlier, operation]
        return (await self._reads.read(key, operations, rehearse=bool(earlier) or op != "keys"))[-1]

    async def _commit(self) -> None:
        async with self._turn:
            writes = self._writes.all
            self._discard()
        if not writes:
            return
        if self._process != os.getpid():
            raise InvalidError(
                f"only process {self._process} commits the transaction that it began; "
                "exit a forked child inside the body"
            )
        turn = f"Loam-Reservation: {self._reservation.id}\r\n" if self._reservation else ""
        await self._reads.send_checked("/v1/txn", Effect.WRITE, writes, turn)
        if self._reservation:
            self._reservation.is_held = False

    def _discard(self) -> None:
        self._writes = _Writes()
        self._is_over = True

    def _check_open(self) -> None:
        if self._is_over:
            raise InvalidError("the transaction is over; use it only inside its body")


class Transaction(BaseTransaction, Blocking):
    """Reads that agree with each other and see its own writes, which commit together.

    A read that cannot agree with the earlier ones raises ConflictError.
    """


class AsyncTransaction(BaseTransaction, Awaiting):
    """A Transaction for asyncio. Every call but abort is awaited, writes included."""
