"""A lease on a key, renewed in the background for as long as its step runs."""

import contextlib
import logging
import os
import time
from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any

from ._errors import (
    InvalidError,
    LoamError,
    LockLostError,
    OutcomeUnknownError,
    UnavailableError,
)
from ._runtime import Mailbox
from ._transport import Effect, Transport
from ._values import Key, url_path

_log = logging.getLogger("loam")
held_leases: ContextVar[tuple["Lease", ...]] = ContextVar("loam_held_leases", default=())


def current_lease() -> "Lease":
    """Returns the lease of the innermost step that this thread or task is running."""
    if not held_leases.get():
        raise InvalidError("no step is running here")
    return held_leases.get()[-1]


class Lease:
    """The right to run one step, until its holder stops renewing it.

    It belongs to the process that took it. A forked child neither renews nor ends it.
    """

    def __init__(
        self, transport: Transport, key: Key, grant: dict[str, Any], asked_at: float
    ) -> None:
        self.key = key
        self.fence: int = grant["fence"]
        """A number that rises with each holder. Pass it to whatever can refuse a stale one."""
        self.run_id: str = grant["runId"]
        """The same until the step succeeds, to serve as an idempotency key."""
        self.attempt: int = grant["attempt"]
        self._transport = transport
        self._id: str = grant["id"]
        self._length: float = grant["leaseMillis"] / 1000
        self._process = os.getpid()
        self._renewed_at = asked_at
        self._is_refused = False
        self._has_ended = False
        self._ending: Mailbox[bool] = transport.runtime.mailbox()

    @property
    def is_held(self) -> bool:
        """Whether nobody else can have the key yet. Long work should ask, and stop if not."""
        is_fresh = time.monotonic() - self._renewed_at < 0.8 * self._length
        return is_fresh and self._is_ours and not self._is_refused and not self._has_ended

    @property
    def _is_ours(self) -> bool:
        return self._process == os.getpid()

    def check(self) -> None:
        """Raises LockLostError unless the lease is held."""
        if not self._is_ours:
            raise LockLostError(
                f"the lock on {list(self.key)} belongs to process {self._process}; check it there"
            )
        if not self.is_held:
            raise LockLostError(f"the lock on {list(self.key)} is lost; stop the work")

    async def _call(self, action: str, effect: Effect, **fields: object) -> None:
        if self._is_ours:
            target = f"/v1/locks{url_path(self.key)}?{action}"
            await self._transport.call("POST", target, effect, {"id": self._id, **fields})

    @contextlib.asynccontextmanager
    async def _renewed(self) -> AsyncIterator[None]:
        self._transport.runtime.spawn(self._keep_renewed(), "loam-lease")
        outer = held_leases.set((*held_leases.get(), self))
        try:
            yield
        finally:
            self._has_ended = True
            # In a forked child, the mailbox's lock may be held by a thread that is not there.
            if self._is_ours:
                self._ending.put(True)
            held_leases.reset(outer)

    async def _keep_renewed(self) -> None:
        while not await self._ending.get(self._length / 8):
            asked_at = time.monotonic()
            try:
                await self._call("renew", Effect.REPEATABLE)
                self._renewed_at = asked_at
            except (UnavailableError, OutcomeUnknownError):
                continue  # is_held turns false by itself if this goes on.
            except LoamError:
                self._is_refused = True
                return
            except Exception:
                _log.exception("could not renew the lease on %s; renewals go on", list(self.key))
