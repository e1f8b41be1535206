"""The client for asyncio: the calls whose types differ from those of Client."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeVar, cast

from ._base_client import BaseClient
from ._history import AsyncPast
from ._tasks import Tasks
from ._topics import topic_target
from ._transaction import AsyncTransaction
from ._twofold import Awaiting
from ._values import Duration, Name, When, durations, target
from ._watch import AsyncWatch

T = TypeVar("T")


class AsyncClient(BaseClient, Awaiting):
    """The calls of Client as coroutines. A function that it is given may be an async def.

    Any number of tasks may share it. A write that is cancelled may still be committed.
    """

    _runtime = Tasks()

    async def apply(
        self,
        *key: Name,
        func: Callable[[Any], Awaitable[T] | T],
        default: Any = None,
        ttl: Duration | None = None,
        idle: Duration | None = None,
    ) -> T:
        """Replaces the value with what the function makes of it, as Client.apply does."""
        lifetime = durations(ttl=ttl, idle=idle)
        return cast(T, await self._apply(AsyncTransaction, key, func, default, lifetime))

    def transaction(self) -> AbstractAsyncContextManager[AsyncTransaction]:
        """Runs the body of an async with once and commits its writes, or raises ConflictError."""
        return self._transaction(AsyncTransaction)

    async def update(self, body: Callable[[AsyncTransaction], Awaitable[T]]) -> T:
        """Runs the body in a transaction, again after each conflict, as Client.update does."""
        return cast(T, await self._update(AsyncTransaction, self._runtime.adopt(body)))

    def at(self, when: When) -> AsyncPast:
        """Returns the tree as it was at a revision, a time, or a time ago."""
        return AsyncPast(self._transport, when)

    def watch(self, *key: Name, after: int | None = None, snapshot: bool = False) -> AsyncWatch:
        """Follows the commits at or beneath a key, from when it is entered or after a revision.

        With snapshot, the first event holds the value that the later ones change.
        """
        return AsyncWatch(self._transport, target("/v1/watch", key), after, snapshot)

    def listen(self, *topic: Name, after: int | None = None) -> AsyncWatch:
        """Follows the messages from when it is entered, or after a revision."""
        return AsyncWatch(self._transport, topic_target(topic), after)

    async def close(self) -> None:
        """Closes the idle connections. Watches are closed on their own."""
        self._transport.close()
        # One turn of the loop ends the connections, and the next frees their sockets.
        for _ in range(2):
            await asyncio.sleep(0)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self.close()
