"""Work that can be run again: once, every, cached, lock and claim."""

from collections.abc import Callable, Iterator
from typing import Any

from ._eager import eager, scope
from ._lease import Lease, Step
from ._transport import Effect, Transport
from ._values import Duration, durations, url_path


class Steps:
    """Two callers never run a step for one key at once, in any language or on any machine.

    wait is how long to wait for another holder before BusyError; None is for ever. lease is how
    long a holder that has died keeps the key, 15 seconds by default. A function must have done its
    work when it returns, so an async def or a generator is a TypeError.
    """

    _transport: Transport

    @scope
    def lock(
        self, *key: str, wait: Duration | None = None, lease: Duration | None = None
    ) -> Iterator[Lease]:
        """Holds the key's lock during the body. Leaving raises LockLostError if it was lost."""
        step = Step(self._transport, key, wait, verb="lock", **durations(lease=lease))
        with step.running() as held:
            yield held

    def once(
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
        func = eager(func)
        times = durations(lease=lease)
        step = Step(self._transport, key, wait, verb="once", atMostOnce=at_most_once, **times)
        return _result(step, func)

    def every(
        self,
        *key: str,
        period: Duration,
        func: Callable[[], object],
        wait: Duration | None = 0,
        lease: Duration | None = None,
    ) -> bool:
        """Runs the function unless a success started less than a period ago; returns whether."""
        func = eager(func)
        step = Step(
            self._transport, key, wait, verb="every", **durations(period=period, lease=lease)
        )
        if step.is_due:
            with step.running():
                func()
        return step.is_due

    def cached(
        self,
        *key: str,
        period: Duration,
        func: Callable[[], object],
        variant: str = "",
        wait: Duration | None = None,
        lease: Duration | None = None,
    ) -> Any:
        """Returns the function's result, which is kept for a period or "forever", by variant."""
        func = eager(func)
        times = durations(period=period, lease=lease)
        return _result(
            Step(self._transport, key, wait, verb="cache", variant=variant, **times), func
        )

    def claim(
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
        func = eager(func)
        step = Step(
            self._transport, key, 0, verb="claim", attempts=attempts, **durations(lease=lease)
        )
        if step.is_due:
            with step.running():
                func(step.grant["item"])
        return step.is_due

    def locks(self, *key: str) -> list[dict[str, Any]]:
        """Returns who holds what, at or beneath a key."""
        return list(self._transport.call("GET", "/v1/locks" + url_path(key), Effect.READ)["locks"])


def _result(step: Step, func: Callable[[], object]) -> Any:
    if not step.is_due:
        return step.grant.get("result")
    with step.running():
        return step.keep(func())
