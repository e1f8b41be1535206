"""What a transaction has read, and the proof that all of it held at one moment."""

from typing import Any

from ._errors import (
    ConditionFailedError,
    ConflictError,
    DeniedError,
    InvalidError,
    MissingError,
    WrongTypeError,
)
from ._operations import Result, reading
from ._transport import Effect, Request, Transport
from ._values import Key, checked, encode

# So few conditions cost less than a second request would.
_ALWAYS_SENT = 8


class ReadSet:
    """The revisions that were read, all of which held at some time since one store revision.

    A further node that has not changed since that revision held then too, so a read need not send
    the earlier ones again. Only a node that has changed meanwhile makes it check them all.
    """

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._revisions: dict[Key, int] = {}
        self._checked_at = 0

    async def read(self, key: Key, operations: list[Any], *, rehearse: bool) -> list[Result]:
        """Runs operations that depend only on the key, of which the first describes it."""
        target = "/v1/txn?rehearse" if rehearse else "/v1/txn"
        results = None
        if len(self._revisions) > _ALWAYS_SENT:
            results = await self._read_if_unchanged(key, target, operations)
        if results is None:
            reply = await self.send_checked(target, Effect.READ, operations)
            results = reply["results"]
            # A rehearsal may give the revision that its commit would have had.
            self._checked_at = max(self._checked_at, reply["revision"] - rehearse)
        self._revisions[key] = _revision(results[0])
        return results

    async def send_checked(
        self, target: str, effect: Effect, operations: list[Any], headers: str = ""
    ) -> Any:
        """Runs operations on condition that nothing that was read has changed."""
        conditions = [{"key": key, "revision": at} for key, at in self._revisions.items()]
        body = encode({"conditions": conditions, "operations": operations})
        try:
            reply = await self._transport.send(Request("POST", target, effect, body, headers))
        except ConditionFailedError as failure:
            cause = f"what the transaction read has changed ({failure}); nothing was committed"
            raise ConflictError(cause) from None
        return self._transport.json(reply)

    async def _read_if_unchanged(
        self, key: Key, target: str, operations: list[Any]
    ) -> list[Result] | None:
        try:
            results = await self._send(target, operations)
        except (WrongTypeError, InvalidError, MissingError):
            return None  # The cause may be a change, which must show as a conflict.
        revision = _revision(results[0])
        if key in self._revisions:
            return results if revision == self._revisions[key] else None
        # A missing key has no revision, but its removal would have changed every ancestor's.
        while not revision and key:
            key = checked(key[:-1])
            try:
                revision = _revision((await self._send("/v1/txn", [reading("stat", key)]))[0])
            except DeniedError:
                return None
        return results if revision <= self._checked_at else None

    async def _send(self, target: str, operations: list[Any]) -> list[Result]:
        body = {"operations": operations}
        return list((await self._transport.call("POST", target, Effect.READ, body))["results"])


def _revision(description: Result) -> int:
    return int(description["value"]["revision"]) if description else 0
