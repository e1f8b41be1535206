"""Work that can be run again: once, every, cached, lock and claim."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from ._lease import Lease, Step
from ._transport import Effect, Transport
from ._twofold import twofold
from ._values import Duration, Key, durations, url_path


class Steps:
    """Two callers never run a step for one key at once, in any language or on any machine.

    wait is how long to wait for another holder before BusyError; None is for ever. lease is how
    long a holder that has died keeps the key, 15 seconds by default. A function must have done its
    work when it returns, so a generator is a TypeError, and so is an async def on a Client.
    """

    _transport: Transport

    @contextlib.asynccontextmanager
    async def _lock(
        self, key: Key, wait: Duration | None, lease: Duration | None
    ) -> AsyncIterator[Lease]:
        step = Step(self._transport, key, wait, verb="lock", **durations(lease=lease))
        await step.begin()
        async with step.running() as held:
            yield held

    @twofold
    async def once(
        self,
        *key: str,
        func: Callable[[], object],
        at_most_once: bool = False,
        wait: Duration | None = None,
        lease: Duration | None = None,
    ) -> Any:
        """Runs the function unless it has succeeded before, and returns its stored result.

        A run that was interrupted is repeated, or with at_most_once raises OutcomeUnknownError
        until the key is deleted.
        """
        work = self._transport.runtime.adopt(func)
        times = durations(lease=lease)
        step = Step(self._transport, key, wait, verb="once", atMostOnce=at_most_once, **times)
        return await _result(step, work)

    @twofold
    async def every(
        self,
        *key: str,
        period: Duration,
        func: Callable[[], object],
        wait: Duration | None = 0,
        lease: Duration | None = None,
    ) -> bool:
        """Runs the function unless a success started less than a period ago; returns whether."""
        work = self._transport.runtime.adopt(func)
        step = Step(
            self._transport, key, wait, verb="every", **durations(period=period, lease=lease)
        )
        if is_due := await step.begin():
            async with step.running():
                await work()
        return is_due

    @twofold
    async def cached(
        self,
        *key: str,
        period: Duration,
        func: Callable[[], object],
        variant: str = "",
        wait: Duration | None = None,
        lease: Duration | None = None,
    ) -> Any:
        """Returns the function's result, which is kept for a period or "forever", by variant."""
        work = self._transport.runtime.adopt(func)
        times = durations(period=period, lease=lease)
        step = Step(self._transport, key, wait, verb="cache", variant=variant, **times)
        return await _result(step, work)

    @twofold
    async def claim(
        self,
        *key: str,
        func: Callable[[Any], object],
        attempts: int = 3,
        lease: Duration | None = None,
    ) -> bool:
        """Runs the function on the list's first item, and returns whether there was one.

        Success removes the item. An exception or a crash returns it to the back, and after its
        last attempt it moves to the sibling list NAME.failed.
        """
        work = self._transport.runtime.adopt(func)
        step = Step(
            self._transport, key, 0, verb="claim", attempts=attempts, **durations(lease=lease)
        )
        if is_due := await step.begin():
            async with step.running():
                await work(step.grant["item"])
        return is_due

    @twofold
    async def locks(self, *key: str) -> list[dict[str, Any]]:
        """Returns who holds what, at or beneath a key."""
        return list(
            (await self._transport.call("GET", "/v1/locks" + url_path(key), Effect.READ))["locks"]
        )


async def _result(step: Step, work: Callable[[], Awaitable[object]]) -> Any:
    if not await step.begin():
        return step.grant.get("result")
    async with step.running():
        return step.keep(await work())
