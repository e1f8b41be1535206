"""What a transaction has read, and the proof that all of it held at one moment."""

from typing import Any

from ._errors import ConditionFailedError, ConflictError, DeniedError, LoamError, UnavailableError
from ._reads import Operation, Result, reading
from ._transport import Effect, Request, Transport
from ._values import Frozen, Key, encode

# So few conditions cost less than a second request would.
_ALWAYS_SENT = 8


class ReadSet:
    """The revisions and finds that were read, which all held at some time since a store revision.

    A further node that has not changed since that revision held then too, so a read need not send
    the earlier ones again. Only a node that has changed meanwhile makes it check them all.
    """

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._revisions: dict[Key, int] = {}
        self._finds: list[Frozen] = []
        self._checked_at = 0

    def __contains__(self, key: Key) -> bool:
        return key in self._revisions

    async def read(self, keys: list[Key], operations: list[Any], *, rehearse: bool) -> Result:
        """Runs operations that depend only on the keys, and returns the last result.

        The first operations describe the keys, in order.
        """
        results = await self._run(keys, operations, rehearse)
        self._revisions.update(zip(keys, map(_revision, results), strict=False))
        return results[-1]

    async def find(self, operation: Operation) -> Result:
        """Runs a find or a count, and depends only on its answer."""
        key = operation["key"]
        tag = [{**operation, "op": "tag"}] if operation["op"] == "find" else []
        results = await self._run([key], [reading("stat", key), operation, *tag], False)
        find = {name: value for name, value in operation.items() if name not in ("op", "key")}
        answer = {"tag" if tag else "count": results[-1]["value"]}
        self._finds.append(Frozen({"key": key, "find": find, **answer}))
        return results[1]

    async def send_checked(
        self, target: str, effect: Effect, operations: list[Any], headers: str = ""
    ) -> Any:
        """Runs operations on condition that nothing that was read has changed."""
        conditions = [{"key": list(key), "revision": at} for key, at in self._revisions.items()]
        body = encode({"conditions": [*conditions, *self._finds], "operations": operations})
        try:
            reply = await self._transport.send(Request("POST", target, effect, body, headers))
        except ConditionFailedError as failure:
            cause = f"what the transaction read has changed ({failure}); nothing was committed"
            raise ConflictError(cause) from None
        return self._transport.json(reply)

    async def send_unchecked(self, target: str, operations: list[Any]) -> list[Result]:
        body = {"operations": operations}
        return list((await self._transport.call("POST", target, Effect.READ, body))["results"])

    async def _run(self, keys: list[Key], operations: list[Any], rehearse: bool) -> list[Result]:
        target = "/v1/txn?rehearse" if rehearse else "/v1/txn"
        if self._finds or len(self._revisions) > _ALWAYS_SENT:
            results = await self._run_if_unchanged(keys, target, operations)
            if results is not None:
                return results
        reply = await self.send_checked(target, Effect.READ, operations)
        # A rehearsal may give the revision that its commit would have had.
        self._checked_at = max(self._checked_at, reply["revision"] - rehearse)
        return list(reply["results"])

    async def _run_if_unchanged(
        self, keys: list[Key], target: str, operations: list[Any]
    ) -> list[Result] | None:
        try:
            results = await self.send_unchecked(target, operations)
        except UnavailableError:
            raise
        except LoamError:
            return None  # The cause may be a change, which must show as a conflict.
        for key, description in zip(keys, results, strict=False):
            if not await self._is_unchanged(key, _revision(description)):
                return None
        return results

    async def _is_unchanged(self, key: Key, revision: int) -> bool:
        if key in self._revisions:
            return revision == self._revisions[key]
        # A missing key has no revision, but its removal would have changed every ancestor's.
        while not revision and key:
            key = key[:-1]
            try:
                (description,) = await self.send_unchecked("/v1/txn", [reading("stat", key)])
            except DeniedError:
                return False
            revision = _revision(description)
        return revision <= self._checked_at


def _revision(description: Result) -> int:
    return int(description["value"]["revision"]) if description else 0
