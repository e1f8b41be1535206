"""Lists as queues of work: claims, delays and failures."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ._backoff import Backoff, Failures, Pauses
from ._step import Step
from ._transaction import refuse_inside_transaction
from ._transport import Effect, Transport
from ._twofold import twofold
from ._values import Duration, Name, below_root, duration_text, optional_instant, target

_PAGE_FAILURES = 1000


@dataclass(frozen=True)
class Backlog:
    ready: int
    delayed: int
    """Also those that pause after a failure."""
    failed: int


@dataclass(frozen=True)
class FailedItem:
    """An item that a queue has given up on, and why."""

    item: Any
    attempts: int
    time: datetime | None
    run_id: str | None
    exit: int | None
    output: str | None
    """The exception, or the end of what a command printed."""


class Queues:
    _transport: Transport

    @twofold
    async def claim(
        self,
        *key: Name,
        func: Callable[[Any], object],
        attempts: int = 3,
        backoff: Backoff = "1s",
        give_up_on: Failures = (),
        wait: Duration | None = None,
        lease: Duration | None = None,
    ) -> bool:
        """Runs the function on the list's first item, and returns whether there was one.

        Success removes the item. An exception returns it to the back, where it pauses. After its
        last attempt, or an exception in give_up_on, it moves to the sibling list NAME.failed.
        wait is how long to wait for an item, or "forever". With None it waits only for paused ones.
        """
        work, pauses = self._transport.runtime.adopt(func), str(Pauses(backoff))
        isinstance(None, give_up_on)  # What is no class is refused before an item is at stake.
        step = Step(self._transport, key, lease, verb="claim", attempts=attempts)
        if not await step.await_item(wait):
            return False
        async with step.running(
            lambda failure: {"backoff": pauses, "giveUp": isinstance(failure, give_up_on)}
        ):
            await work(step.grant["item"])
        return True

    @twofold
    async def append_delayed(self, *key: Name, value: object, delay: Duration) -> None:
        """Adds an item that cannot be claimed until the delay has passed."""
        refuse_inside_transaction(self._transport)
        where = target("/v1/queues", below_root(key), delay=duration_text(delay))
        await self._transport.call("POST", where, Effect.WRITE, value)

    @twofold
    async def backlog(self, *key: Name) -> Backlog:
        counts = await self._transport.call("GET", target("/v1/queues", key), Effect.READ)
        return Backlog(counts["ready"], counts["delayed"], counts["failed"])

    @twofold
    async def failures(self, *key: Name) -> list[FailedItem]:
        """Returns the items that claims have given up on, oldest first."""
        failed: list[FailedItem] = []
        cursor = None
        while True:
            where = target("/v1/queues", key, failures=True, limit=_PAGE_FAILURES, cursor=cursor)
            page = await self._transport.call("GET", where, Effect.READ)
            failed += map(_failed_item, page["failures"])
            if (cursor := page["next"]) is None:
                return failed

    @twofold
    async def retry_failed(self, *key: Name) -> int:
        """Puts the failed items back, with all their attempts, and returns their number."""
        refuse_inside_transaction(self._transport)
        where = target("/v1/queues", key, retry=True)
        return int((await self._transport.call("POST", where, Effect.REPEATABLE))["retried"])


def _failed_item(fields: dict[str, Any]) -> FailedItem:
    return FailedItem(
        fields["item"],
        fields.get("attempts") or 0,
        optional_instant(fields.get("time")),
        fields.get("run"),
        fields.get("exit"),
        fields.get("output"),
    )
