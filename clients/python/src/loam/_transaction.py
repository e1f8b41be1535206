"""Optimistic transactions: note the revisions that were read, and commit only if they stand."""

import os
from typing import Any, NoReturn

from ._errors import ConditionFailedError, ConflictError, InvalidError
from ._operations import Operation, Operations, Result, reading, writing
from ._reservation import Reservation
from ._transport import Effect, Transport
from ._values import Frozen, Key


class Abort(BaseException):
    """Leaves a transaction's body. It is no Exception, so that a broad except lets it pass."""

    def __init__(self, transaction: "Transaction") -> None:
        super().__init__("abort() leaves the transaction's body; do not catch this")
        self.transaction = transaction


def _overlap(first: Key, second: Key) -> bool:
    size = min(len(first), len(second))
    return first[:size] == second[:size]


class Transaction(Operations):
    """Reads that agree with each other and see its own writes, which commit together.

    Any read raises ConflictError once something that was read before has changed.
    """

    def __init__(self, transport: Transport, reservation: Reservation | None = None) -> None:
        self._transport = transport
        self._reservation = reservation
        self._keys: set[Key] = set()
        self._revisions: dict[Key, int] = {}
        self._writes: list[tuple[Key | None, Frozen]] = []
        self._is_over = False
        self._process = os.getpid()

    def publish(self, *topic: str, value: object) -> None:
        """Publishes a message if the transaction commits."""
        self._check_open()
        self._writes.append((None, Frozen(writing("publish", topic, value=value))))

    def abort(self) -> NoReturn:
        """Leaves the body, and discards the writes."""
        self._discard()
        raise Abort(self)

    def _read(self, operation: Operation) -> Result:
        if operation["op"] != "get":
            return self._rehearse(operation)
        # What may be written back must not have faded.
        result = self._rehearse({**operation, "op": "entry"})
        return {"value": result["value"]["value"]} if result else result

    def _change(self, operation: Operation) -> Result:
        result = self._rehearse(operation)
        self._write(operation)
        return result

    def _write(self, operation: Operation) -> None:
        self._check_open()
        self._keys.add(operation["key"])
        self._writes.append((operation["key"], Frozen(operation)))

    def _rehearse(self, operation: Operation) -> Result:
        """Returns what an operation gives after the writes so far, and commits nothing."""
        self._check_open()
        key = operation["key"]
        self._keys.add(key)
        earlier = [write for at, write in self._writes if at is not None and _overlap(at, key)]
        is_plain = not earlier and operation["op"] in ("entry", "stat", "keys")
        target = "/v1/txn" if is_plain else "/v1/txn?rehearse"
        results = self._send(target, Effect.READ, [reading("stat", key), *earlier, operation])
        self._revisions[key] = results[0]["value"]["revision"] if results[0] else 0
        return results[-1]

    def _commit(self) -> None:
        writes = [write for _, write in self._writes]
        self._discard()
        if writes and self._process != os.getpid():
            raise InvalidError(
                f"only process {self._process} commits the transaction that it began; "
                "exit a forked child inside the body"
            )
        if writes and self._reservation is not None:
            self._send("/v1/txn", Effect.WRITE, writes, {"Loam-Reservation": self._reservation.id})
            self._reservation.is_held = False
        elif writes:
            self._send("/v1/txn", Effect.WRITE, writes)

    def _discard(self) -> None:
        self._writes.clear()
        self._is_over = True

    def _send(
        self,
        target: str,
        effect: Effect,
        operations: list[Any],
        headers: dict[str, str] | None = None,
    ) -> list[Result]:
        conditions = [{"key": key, "revision": at} for key, at in self._revisions.items()]
        body = {"conditions": conditions, "operations": operations}
        try:
            return list(
                self._transport.call("POST", target, effect, body, headers=headers)["results"]
            )
        except ConditionFailedError as failure:
            cause = f"what the transaction read has changed ({failure}); nothing was committed"
            raise ConflictError(cause) from None

    def _check_open(self) -> None:
        if self._is_over:
            raise InvalidError("the transaction is over; use it only inside its body")
