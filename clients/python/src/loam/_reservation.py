"""The turn of an update that keeps losing to its rivals."""

import contextlib
import os
import random
import secrets
import time
from collections.abc import Iterable

from ._errors import LoamError, NoRouteError
from ._transport import Effect, Transport
from ._values import Key, durations

_CONFLICTS_BEFORE_QUEUEING = 2
_MAX_BACKOFF_SECONDS = 0.05
_MIN_LEASE_SECONDS = 2
_MAX_LEASE_SECONDS = 60
_MAX_PAUSE_SECONDS = 0.05


class Reservation:
    """One call of update among its rivals. After a few conflicts it queues for its keys."""

    def __init__(self, transport: Transport) -> None:
        self.id = secrets.token_hex(8)
        self.is_held = False
        self._transport = transport
        self._process = os.getpid()
        self._conflict_count = 0
        self._run_started = time.monotonic()

    async def await_next_run(self, keys: Iterable[Key]) -> None:
        """Notes that a run which needed these keys has lost, and waits until the next may start."""
        self._conflict_count += 1
        if self._conflict_count >= _CONFLICTS_BEFORE_QUEUEING:
            # Half of a lease is left when the turn comes, which is time for two runs like the last.
            run = time.monotonic() - self._run_started
            lease = min(max(_MIN_LEASE_SECONDS, 4 * run), _MAX_LEASE_SECONDS)
            if self.is_held:
                # A caller that plain writes have defeated in its turn goes to the back.
                await self.close()
            else:
                # Each turn costs extra commits, so the rival that is winning goes on for a while.
                await self._transport.runtime.sleep(random.uniform(0, _MAX_BACKOFF_SECONDS))
            try:
                await self._queue(
                    {"id": self.id, "keys": list(keys), **durations(lease=lease)}, run
                )
            except NoRouteError:
                self.is_held = False  # A server of 0.1.0 has no queue, which leaves the backoff.
        self._run_started = time.monotonic()

    async def _queue(self, body: dict[str, object], run: float) -> None:
        self.is_held = True
        started = time.monotonic()
        while True:
            reply = await self._transport.call("POST", "/v1/reservations", Effect.REPEATABLE, body)
            if not reply["ahead"]:
                return
            # A rival's run is taken to be like this caller's, so only the next in line asks often.
            pause = (2 * reply["ahead"] - 1) * run / 4 + (time.monotonic() - started) / 64
            await self._transport.runtime.sleep(min(pause, _MAX_PAUSE_SECONDS))

    async def close(self) -> None:
        """Gives up a place that no commit has used. If that fails, the place lapses by itself."""
        if self.is_held and self._process == os.getpid():
            self.is_held = False
            with contextlib.suppress(LoamError):
                await self._transport.call(
                    "DELETE", f"/v1/reservations?id={self.id}", Effect.REPEATABLE
                )
