"""How steps fare: who holds what, their states, and their last runs."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from ._errors import LimitError
from ._transport import Effect, Transport
from ._twofold import twofold
from ._values import Key, Name, When, instant, optional_instant, optional_span, target, when_text

_MOST_STEPS = 10_000


@dataclass(frozen=True)
class StepStatus:
    key: Key
    verb: str
    state: str
    """One of running, done, failed, interrupted, timed-out and idle."""
    started: datetime | None
    took: timedelta | None
    exit: int | None
    next: datetime | None
    holder: str | None
    backlog: int
    """A queue's unclaimed items, or the callers that wait for any other step."""
    failed: int
    """The items that a queue has given up on."""


@dataclass(frozen=True)
class Run:
    state: str
    started: datetime
    took: timedelta | None
    exit: int | None
    run_id: str
    attempt: int
    holder: str
    output: str | None


class Reports:
    _transport: Transport

    @twofold
    async def locks(self, *key: Name) -> list[dict[str, Any]]:
        """Returns who holds what, at or beneath a key."""
        reply = await self._transport.call("GET", target("/v1/locks", key), Effect.READ)
        return list(reply["locks"])

    @twofold
    async def status(
        self, *key: Name, failed: bool = False, since: When | None = None
    ) -> list[StepStatus]:
        """Returns the steps, locks and queues at or beneath a key, or only those that failed."""
        where = target("/v1/status", key, failed=failed, since=when_text(since), limit=_MOST_STEPS)
        reply = await self._transport.call("GET", where, Effect.READ)
        if reply["more"]:
            raise LimitError("there are more than 10,000 steps; ask for a key further down")
        return [_status(fields) for fields in reply["steps"]]

    @twofold
    async def runs(self, *key: Name) -> list[Run]:
        """Returns the last 20 runs of a step or a queue, newest first."""
        reply = await self._transport.call("GET", target("/v1/runs", key), Effect.READ)
        return [_run(fields) for fields in reply["runs"]]


def _status(fields: dict[str, Any]) -> StepStatus:
    return StepStatus(
        tuple(fields["key"]),
        fields["verb"],
        fields["state"],
        optional_instant(fields.get("started")),
        optional_span(fields.get("took")),
        fields.get("exit"),
        optional_instant(fields.get("next")),
        fields.get("holder"),
        fields["backlog"],
        fields.get("failed", 0),
    )


def _run(fields: dict[str, Any]) -> Run:
    return Run(
        fields["state"],
        instant(fields["started"]),
        optional_span(fields["took"]),
        fields.get("exit"),
        fields["run"],
        fields["attempt"],
        fields["holder"],
        fields.get("output"),
    )
