"""One caller's try at a step: waiting for its turn, and recording how its work has ended."""

import contextlib
import math
import os
import secrets
import socket
import time
import traceback
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

from ._eager import DeferredWorkError
from ._errors import (
    BusyError,
    InvalidError,
    LimitError,
    LoamError,
    OutcomeUnknownError,
    UnavailableError,
)
from ._lease import Lease, held_leases
from ._transport import Effect, Request, Transport
from ._values import (
    Duration,
    Frozen,
    Name,
    below_root,
    duration_text,
    encode,
    seconds,
    url_path,
    with_lists_for_tuples,
)

# A server that has frozen is noticed only after this, and proxies end longer requests.
_LONGEST_ROUND_SECONDS = 10
# The server's own limit on waiting for items that pause.
_PAUSE_ROUND_SECONDS = 25
_SHORTEST_ROUND_SECONDS = 0.02
_RELEASE_PAUSES_SECONDS = (0, 0.02, 0.2, 1, 4)
_OUTPUT_CHARACTERS = 1000


class Step:
    """The outcome in its grant is "run", "skip" or "empty"."""

    def __init__(
        self, transport: Transport, key: Sequence[Name], lease: Duration | None, **fields: object
    ) -> None:
        self.grant: dict[str, Any] = {}
        self._transport = transport
        self._key = below_root(key)
        self._target = "/v1/locks" + url_path(self._key)
        self._id = secrets.token_hex(16)
        self._kept: dict[str, object] = {}
        self._unfit: LoamError | None = None
        self._body = {
            "id": self._id,
            "holder": f"pid {os.getpid()} on {socket.gethostname()}",
            "held": [held._id for held in held_leases.get()],
            **({} if lease is None else {"lease": duration_text(lease)}),
            **fields,
        }

    async def await_turn(self, wait: Duration | None) -> bool:
        """Returns whether the work is due, once nobody else is in the way."""
        deadline = time.monotonic() + (math.inf if wait is None else seconds(wait))
        try:
            # Most callers need not wait, and so need no connection of their own.
            await self._ask(0, wait=wait is None or seconds(wait) > 0)
            while self.grant["outcome"] == "waiting":
                if time.monotonic() >= deadline:
                    raise self._busy()
                await self._ask_until(deadline, wait=True)
        except BaseException as failure:
            if self.grant and not isinstance(failure, UnavailableError | OutcomeUnknownError):
                # A place that is not given up lapses by itself.
                with contextlib.suppress(LoamError):
                    await self._call("leave")
            raise
        return bool(self.grant["outcome"] == "run")

    async def await_item(self, wait: Duration | None) -> bool:
        """Returns whether it has claimed an item. With no wait, it waits only for paused ones."""
        deadline = time.monotonic() + (0 if wait is None else seconds(wait))
        await self._ask(0, waitFor="0s")
        while self.grant["outcome"] == "empty":
            if wait is None and self.grant.get("paused"):
                await self._ask(_PAUSE_ROUND_SECONDS)
            elif time.monotonic() < deadline:
                await self._ask_until(deadline)
            else:
                return False
        return True

    def keep(self, result: object) -> Any:
        """Has the result stored with the step's success, and returns it as later callers get it."""
        try:
            frozen = Frozen(with_lists_for_tuples(result))
        except (InvalidError, LimitError) as unfit:
            self._unfit = unfit
            return None
        self._kept = {"result": frozen}
        return self._transport.decode(frozen.text.encode())

    @contextlib.asynccontextmanager
    async def running(
        self, retry: Callable[[Exception], dict[str, object]] | None = None
    ) -> AsyncIterator[Lease]:
        """Holds the lease during the body, and then records how that ended.

        For an item, retry says how it is to be tried again after a failure.
        """
        lease = Lease(self._transport, self._key, self.grant, self._asked_at)
        shield = self._transport.runtime.shield
        async with lease._renewed():
            try:
                yield lease
            except BaseException as failure:
                # The body's own failure matters more, and a lease that is not ended runs out.
                with contextlib.suppress(LoamError):
                    await shield(lease._call("finish", Effect.WRITE, **_ending(failure, retry)))
                raise
            try:
                await shield(self._record_success(lease))
            except UnavailableError:
                lease.check()
                raise

    async def _ask_until(self, deadline: float, **fields: object) -> None:
        wait = max(min(deadline - time.monotonic(), _LONGEST_ROUND_SECONDS), 0.001)
        await self._ask(wait, waitFor=duration_text(wait), **fields)

    async def _ask(self, patience: float, /, **fields: object) -> None:
        body = encode({**self._body, **fields})
        request = Request("POST", self._target, Effect.REPEATABLE, body, wait=patience)
        self._asked_at = time.monotonic()
        try:
            self.grant = self._transport.json(await self._transport.send(request))
            took = time.monotonic() - self._asked_at
            if self.grant["outcome"] == "run" and took > self.grant["leaseMillis"] / 8000:
                # The lease began at some unknown time in that wait.
                self._asked_at = time.monotonic()
                await self._call("renew")
        except BaseException as failure:
            if not isinstance(failure, Exception):
                self._transport.runtime.spawn(self._release_unseen(), "loam-lease")
            raise
        if self.grant["outcome"] in ("waiting", "empty") and took < patience:
            # A server that is stopping answers early.
            await self._transport.runtime.sleep(min(_SHORTEST_ROUND_SECONDS, patience - took))

    async def _release_unseen(self) -> None:
        """A cancelled request may have been granted, and would hold the key for a whole lease.

        The release travels on another connection and may overtake it, so it is tried again.
        """
        for pause in _RELEASE_PAUSES_SECONDS:
            await self._transport.runtime.sleep(pause)
            with contextlib.suppress(LoamError):
                await self._call("finish", ending="released")
                return

    async def _call(self, action: str, **fields: object) -> None:
        body = {"id": self._id, **fields}
        await self._transport.call("POST", f"{self._target}?{action}", Effect.REPEATABLE, body)

    async def _record_success(self, lease: Lease) -> None:
        """Work that is done must not be repeated, even if its result cannot be kept."""
        try:
            await lease._call("finish", Effect.WRITE, **self._kept)
        except LimitError:
            await lease._call("finish", Effect.WRITE)
            raise
        if self._unfit is not None:
            raise self._unfit

    def _busy(self) -> BusyError:
        holder = self.grant.get("holder")
        cause = f"{holder!r} has it" if holder else "it allows no further start yet"
        return BusyError(f"{list(self._key)} is busy: {cause}; wait longer, or try again later")


def _ending(
    failure: BaseException, retry: Callable[[Exception], dict[str, object]] | None
) -> dict[str, Any]:
    if isinstance(failure, DeferredWorkError):
        return {"ending": "released"}
    if not isinstance(failure, Exception):
        # Being told to stop is not the item's fault, and costs it no attempt.
        is_blameless = retry is not None and not isinstance(failure, SystemExit)
        return {"ending": "released" if is_blameless else "interrupted"}
    if retry is None:
        return {"ending": "failed"}
    reason = "".join(traceback.format_exception_only(failure)).strip()[:_OUTPUT_CHARACTERS]
    return {
        "ending": "failed",
        "output": reason.encode(errors="replace").decode(),
        **retry(failure),
    }
