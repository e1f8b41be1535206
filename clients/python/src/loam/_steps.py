"""Work that the store coordinates: once, at times, on a cache miss, or under a lease."""

import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, NoReturn

from ._backoff import Backoff, Failures, Pauses
from ._eager import DeferredWorkError
from ._errors import InvalidError, OutcomeUnknownError, UnavailableError
from ._lease import Lease, current_lease
from ._scope import twofold_scope
from ._step import Step
from ._transport import Transport
from ._twofold import twofold
from ._values import Duration, Name, duration_text

# A loop looks again this often, since its step may have been reset meanwhile.
_LONGEST_SLEEP_SECONDS = 60

_log = logging.getLogger("loam")


class Steps:
    """Two callers never run a step for one key at once, in any language or on any machine.

    wait is how long to wait for another holder before BusyError; None is for ever. lease is how
    long a holder that has died keeps the key, 15 seconds by default. force runs what would be
    skipped. A function must have done its work when it returns, so a generator is a TypeError, and
    so is an async def on a Client.
    """

    _transport: Transport

    @twofold_scope
    async def lock(
        self,
        *key: Name,
        slots: int = 1,
        wait: Duration | None = None,
        lease: Duration | None = None,
    ) -> AsyncIterator[Lease]:
        """Holds the lock, or one of its slots, during the body.

        Leaving raises LockLostError if it was lost.
        """
        async with _held(Step(self._transport, key, lease, verb="lock", slots=slots), wait) as held:
            yield held

    @twofold_scope
    async def rate(
        self,
        *key: Name,
        starts: int,
        period: Duration,
        wait: Duration | None = None,
        lease: Duration | None = None,
    ) -> AsyncIterator[Lease]:
        """Enters the body once that makes no more than so many starts in any period."""
        rate = f"{starts:d}/{duration_text(period)}"
        async with _held(Step(self._transport, key, lease, verb="rate", rate=rate), wait) as held:
            yield held

    @twofold_scope
    async def hold(
        self,
        *key: Name,
        value: object,
        wait: Duration | None = None,
        lease: Duration | None = None,
    ) -> AsyncIterator[Lease]:
        """Keeps a value at the key during the body, for one holder at a time."""
        async with _held(Step(self._transport, key, lease, verb="hold", value=value), wait) as held:
            yield held

    @twofold
    async def once(
        self,
        *key: Name,
        func: Callable[[], object],
        at_most_once: bool = False,
        attempts: int = 1,
        backoff: Backoff = "1s",
        give_up_on: Failures = (),
        force: bool = False,
        wait: Duration | None = None,
        lease: Duration | None = None,
    ) -> Any:
        """Runs the function unless it has succeeded before, and returns its stored result.

        A run that was interrupted is repeated, or with at_most_once raises OutcomeUnknownError
        until the key is deleted. With several attempts, an exception is followed by a pause.
        """
        work, pauses = self._transport.runtime.adopt(func), Pauses(backoff)

        async def persistently() -> object:
            for failures in range(1, attempts):
                try:
                    return await work()
                except Exception as failure:
                    if isinstance(failure, (DeferredWorkError, give_up_on)):
                        raise
                await self._transport.runtime.sleep(pauses.after(failures))
                current_lease().check()
            return await work()

        step = Step(self._transport, key, lease, verb="once", atMostOnce=at_most_once, force=force)
        return await _result(step, wait, persistently)

    @twofold
    async def cached(
        self,
        *key: Name,
        period: Duration,
        func: Callable[[], object],
        variant: str = "",
        force: bool = False,
        wait: Duration | None = None,
        lease: Duration | None = None,
    ) -> Any:
        """Returns the function's result, which is kept for a period or "forever", by variant."""
        work = self._transport.runtime.adopt(func)
        terms = {"period": duration_text(period), "variant": variant, "force": force}
        return await _result(Step(self._transport, key, lease, verb="cache", **terms), wait, work)

    @twofold
    async def every(
        self,
        *key: Name,
        period: Duration,
        func: Callable[[], object],
        force: bool = False,
        wait: Duration | None = 0,
        lease: Duration | None = None,
    ) -> bool:
        """Runs the function unless a success was due less than a period ago; returns whether."""
        step = Step(self._transport, key, lease, force=force, **_timing(period, None, ""))
        return await _run_if_due(step, wait, self._transport.runtime.adopt(func))

    @twofold
    async def schedule(
        self,
        *key: Name,
        cron: str,
        func: Callable[[], object],
        tz: str = "UTC",
        force: bool = False,
        wait: Duration | None = 0,
        lease: Duration | None = None,
    ) -> bool:
        """Runs the function if a time of the cron line has passed, and returns whether it did.

        It counts from the last success, or else from the first call. Missed times make one run.
        """
        step = Step(self._transport, key, lease, force=force, **_timing(None, cron, tz))
        return await _run_if_due(step, wait, self._transport.runtime.adopt(func))

    @twofold
    async def loop(
        self,
        *key: Name,
        func: Callable[[], object],
        period: Duration | None = None,
        cron: str | None = None,
        tz: str = "UTC",
        backoff: Backoff = "1s",
        lease: Duration | None = None,
    ) -> NoReturn:
        """Runs every or schedule whenever it is due, until it is interrupted or cancelled.

        A failure of the work or of the network is logged, and tried again after a pause.
        """
        runtime, timing, pauses = (
            self._transport.runtime,
            _timing(period, cron, tz),
            Pauses(backoff),
        )
        work, failures = runtime.adopt(func), 0
        while True:
            step = Step(self._transport, key, lease, **timing)
            try:
                has_run = await _run_if_due(step, None, work)
                failures, pause = 0, 0 if has_run else step.grant["dueInMillis"] / 1000
            except Exception as failure:
                is_passing = isinstance(failure, UnavailableError | OutcomeUnknownError)
                has_begun = step.grant.get("outcome") == "run"
                if isinstance(failure, DeferredWorkError) or not (is_passing or has_begun):
                    raise
                failures += 1
                pause = pauses.after(failures)
                _log.exception("%s has failed; the next try is in %.1f s", list(key), pause)
            await runtime.sleep(pause if failures else min(pause, _LONGEST_SLEEP_SECONDS))


def _timing(period: Duration | None, cron: str | None, tz: str) -> dict[str, object]:
    if (period is None) == (cron is None):
        raise InvalidError("give either a period or a cron line")
    if period is None:
        return {"verb": "schedule", "schedule": cron, "tz": tz}
    return {"verb": "every", "period": duration_text(period)}


@contextlib.asynccontextmanager
async def _held(step: Step, wait: Duration | None) -> AsyncIterator[Lease]:
    await step.await_turn(wait)
    async with step.running() as lease:
        yield lease


async def _run_if_due(
    step: Step, wait: Duration | None, work: Callable[[], Awaitable[object]]
) -> bool:
    if is_due := await step.await_turn(wait):
        async with step.running():
            await work()
    return is_due


async def _result(step: Step, wait: Duration | None, work: Callable[[], Awaitable[object]]) -> Any:
    if not await step.await_turn(wait):
        return step.grant.get("result")
    async with step.running():
        return step.keep(await work())
