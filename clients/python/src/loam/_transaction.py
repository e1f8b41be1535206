"""Optimistic transactions: note the revisions that were read, and commit only if they stand."""

import os
import re
from contextvars import ContextVar
from typing import NoReturn

from ._errors import (
    DeniedError,
    DuplicateError,
    InvalidError,
    LoamError,
    MissingError,
    UnavailableError,
    WrongTypeError,
)
from ._operations import Operations, writing
from ._read_set import ReadSet
from ._reads import Operation, Result, reading
from ._reservation import Reservation
from ._transport import Effect, Transport
from ._twofold import Awaiting, Blocking, twofold
from ._values import Frozen, Key, Name, checked
from ._write_set import WriteSet

_INDEX = re.compile(r"-?[0-9]+")

open_transactions: ContextVar[tuple[tuple[Transport, "BaseTransaction"], ...]] = ContextVar(
    "loam_transactions", default=()
)


def refuse_inside_transaction(transport: Transport) -> None:
    """A client's write would commit at once, and again each time that the body runs."""
    # A forked child inherits the context, and so does a task that outlives the body.
    for used, tx in open_transactions.get():
        if used is transport and not tx._is_over and tx._process == os.getpid():
            raise InvalidError(
                "inside a transaction's body, use the transaction and not the client"
            )


class Abort(BaseException):
    """Leaves a transaction's body. It is no Exception, so that a broad except lets it pass."""

    def __init__(self, transaction: "BaseTransaction") -> None:
        super().__init__("abort() leaves the transaction's body; do not catch this")
        self.transaction = transaction


def _keys_of(operation: Operation) -> list[Key]:
    if operation["op"] in ("move", "copy"):
        return [operation["key"], operation["target"]]
    return [] if operation["op"] == "publish" else [operation["key"]]


class BaseTransaction(Operations):
    def __init__(self, transport: Transport, reservation: Reservation | None = None) -> None:
        self._reservation = reservation
        self._keys: set[Key] = set()
        self._reads = ReadSet(transport)
        self._writes = WriteSet()
        self._found: set[Key] = set()
        # Whether a key holds a list after so many writes at or above it.
        self._lists: dict[tuple[Key, int], bool] = {}
        # Each call builds on the one before, so those of several tasks take turns.
        self._turn = transport.runtime.limit(1)
        self._is_over = False
        self._process = os.getpid()

    @twofold
    async def publish(self, *topic: Name, value: object) -> None:
        """Publishes a message if the transaction commits."""
        await self._write(writing("publish", topic, value=value))

    def abort(self) -> NoReturn:
        """Leaves the body, and discards the writes."""
        self._discard()
        raise Abort(self)

    async def _get(self, key: tuple[Name, ...]) -> Result:
        # What may be written back must not have faded.
        result = await self._read(reading("entry", key))
        return {"value": result["value"]["value"]} if result else result

    async def _read(self, operation: Operation) -> Result:
        async with self._turn:
            return await self._rehearse(operation, Effect.READ)

    async def _change(self, operation: Operation) -> Result:
        async with self._turn:
            result = await self._rehearse(operation, Effect.WRITE)
            self._note(operation)
            return result

    async def _write(self, operation: Operation) -> None:
        async with self._turn:
            key = operation["key"]
            # A member that a find has given keeps its deadline only if it counts as read.
            for member in self._found.intersection(key[: size + 1] for size in range(len(key))):
                if operation["op"] == "put" and member not in self._reads:
                    await self._rehearse(reading("stat", member), Effect.READ)
            self._note(operation)

    def _note(self, operation: Operation) -> None:
        self._check_open()
        self._keys.update(_keys_of(operation))
        self._writes.add(Frozen(operation), _keys_of(operation))

    async def _rehearse(self, operation: Operation, effect: Effect) -> Result:
        """Returns what an operation gives after the writes so far, and commits nothing."""
        self._check_open()
        op = operation["op"]
        keys, earlier = await self._dependencies(_keys_of(operation))
        self._keys.update(keys)
        if not earlier and op in ("find", "count"):
            result = await self._reads.find(operation)
            members = result["value"]["members"] if op == "find" else ()
            self._found.update((*operation["key"], member["name"]) for member in members)
            return result
        describes_itself = not earlier and op in ("entry", "stat")
        stats = [] if describes_itself else [reading("stat", key) for key in keys]
        rehearse = effect is Effect.WRITE or bool(earlier)
        try:
            return await self._reads.read(keys, [*stats, *earlier, operation], rehearse=rehearse)
        except (DuplicateError, InvalidError, MissingError, WrongTypeError):
            if not rehearse or len(earlier) == len(self._writes.all):
                raise
            # A write elsewhere may have made way, by freeing a unique value or emptying a parent.
            everything = [*stats, *self._writes.all, operation]
            return await self._reads.read(keys, everything, rehearse=True)

    async def _dependencies(self, pending: list[Key]) -> tuple[list[Key], list[Frozen]]:
        """Returns the keys on which a read of some depends, and the writes that bear on them."""
        keys: set[Key] = set()
        places: set[int] = set()
        while pending:
            key = await self._extent(pending.pop())
            if key not in keys:
                keys.add(key)
                found = self._writes.overlapping(key) - places
                places |= found
                pending += self._writes.ends(found)
        return list(keys), self._writes.in_order(places)

    async def _extent(self, key: Key) -> Key:
        """A write to one item can change what another index means, so a list counts as a whole."""
        for size in range(1, len(key)):
            may_matter = _INDEX.fullmatch(key[size]) and self._writes.touches(key[:size])
            if may_matter and await self._may_be_list(key[:size]):
                return checked(key[:size])
        return key

    async def _may_be_list(self, key: Key) -> bool:
        """Members are often named by numbers too, and then must not depend on each other."""
        above = self._writes.above(key)
        if self._writes.ends(above):
            return True
        if (key, len(above)) not in self._lists:
            operations = [*self._writes.in_order(above), reading("stat", key)]
            try:
                found = (await self._reads.send_unchecked("/v1/txn?rehearse", operations))[-1]
                is_list = bool(found) and found["value"]["type"] == "list"
            except UnavailableError:
                raise
            except LoamError as refusal:
                # A token's subtree never passes through a list. The read meets any other refusal.
                is_list = not isinstance(refusal, DeniedError)
            self._lists[key, len(above)] = is_list
        return self._lists[key, len(above)]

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
        self._writes = WriteSet()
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
