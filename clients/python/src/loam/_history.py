"""The past: what has changed, what a key held, and the way back."""

from typing import Any

from ._errors import MissingError
from ._reads import Operation, Reads, Result, reading
from ._transaction import refuse_inside_transaction
from ._transport import LONG_WORK_SECONDS, Effect, Request, Transport
from ._twofold import Awaiting, Blocking, twofold
from ._values import Name, When, below_root, target, when_text
from ._watch import Event, to_event

_PAGE_SIZE = 10_000


class History:
    """A point that is no longer kept is an InvalidError, which names the oldest that is."""

    _transport: Transport

    @twofold
    async def history(
        self, *key: Name, since: When | None = None, before: int | None = None, limit: int = 100
    ) -> list[Event]:
        """Returns the last commits at or beneath a key, newest first. before is a revision."""
        events: list[Event] = []
        while True:
            size = min(limit - len(events), _PAGE_SIZE)
            bounds = {"since": when_text(since), "before": before, "limit": size}
            where = target("/v1/tree", key, history=True, **bounds)
            page = await self._transport.call("GET", where, Effect.READ)
            events += map(to_event, page["commits"])
            if (before := page["next"]) is None or len(events) >= limit:
                return events

    @twofold
    async def revert(self, *key: Name, when: When) -> int:
        """Makes the key what it was then, in one new commit, and returns the store's revision."""
        return int((await self._post(key, Effect.WRITE, revert=when_text(when) or ""))["revision"])

    @twofold
    async def undo(self, *key: Name) -> Event:
        """Reverts the key to before its last commit, and returns what that commit did there.

        A second undo goes further back. With nothing to undo it raises InvalidError.
        """
        return to_event(await self._post(key, Effect.WRITE, undo=True))

    @twofold
    async def forget(self, *key: Name) -> None:
        """Erases the past of the key, and of all beneath it, from every file."""
        await self._post(key, Effect.REPEATABLE, forget=True)

    async def _post(self, key: tuple[Name, ...], effect: Effect, **action: object) -> Any:
        refuse_inside_transaction(self._transport)
        where = target("/v1/tree", below_root(key), **action)
        request = Request("POST", where, effect, wait=LONG_WORK_SECONDS)
        return self._transport.json(await self._transport.send(request))


class _BasePast(Reads):
    """Only /v1/tree reads the past, so this spells each operation as a URL."""

    def __init__(self, transport: Transport, when: When) -> None:
        self._transport = transport
        self._at = when_text(when) or ""

    async def _get(self, key: tuple[Name, ...]) -> Result:
        return await self._read(reading("export", key))

    async def _read(self, operation: Operation) -> Result:
        parameters = dict(operation)
        op, key = parameters.pop("op"), parameters.pop("key")
        try:
            if op == "keys":
                return {"value": await self._names(key)}
            if op == "count":
                return {
                    "value": (await self._ask(key, find=True, count=True, **parameters))["count"]
                }
            return {"value": await self._ask(key, **{op: True}, **parameters)}
        except MissingError:
            if op in ("find", "count"):
                raise  # It is the member to start after that is missing.
            return {}

    async def _names(self, key: tuple[Name, ...]) -> list[str]:
        names: list[str] = []
        after = None
        while True:
            page = await self._ask(key, keys=True, limit=_PAGE_SIZE, after=after)
            names += page["keys"]
            if (after := page["next"]) is None:
                return names

    async def _ask(self, key: tuple[Name, ...], **parameters: object) -> Any:
        where = target("/v1/tree", key, at=self._at, **parameters)
        return await self._transport.call("GET", where, Effect.READ)


class Past(_BasePast, Blocking):
    """The tree as it was at a point, for any number of reads. It holds nothing open."""


class AsyncPast(_BasePast, Awaiting):
    """A Past for asyncio."""
