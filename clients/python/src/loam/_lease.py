"""A lease on a key, renewed in the background for as long as its step runs."""

import contextlib
import logging
import math
import os
import secrets
import socket
import time
from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any

from ._eager import DeferredWorkError
from ._errors import (
    BusyError,
    InvalidError,
    LimitError,
    LoamError,
    LockLostError,
    OutcomeUnknownError,
    UnavailableError,
)
from ._runtime import Mailbox
from ._transport import Effect, Transport
from ._values import Duration, Frozen, Key, below_root, seconds, url_path, with_lists_for_tuples

_LONGEST_PAUSE_SECONDS = 0.15

_log = logging.getLogger("loam")
_held: ContextVar[tuple["Lease", ...]] = ContextVar("loam_held_leases", default=())


def current_lease() -> "Lease":
    """Returns the lease of the innermost step that this thread or task is running."""
    if not _held.get():
        raise InvalidError("no step is running here")
    return _held.get()[-1]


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


class Step:
    """One caller's try at a key. Its outcome is "run", "skip" or "empty"."""

    def __init__(
        self, transport: Transport, key: Key, wait: Duration | None, **fields: object
    ) -> None:
        self._transport = transport
        self._key = below_root(key)
        self._kept: dict[str, object] = {}
        self._unfit: LoamError | None = None
        self._patience = math.inf if wait is None else seconds(wait)
        self._body = {
            "id": secrets.token_hex(16),
            "holder": f"pid {os.getpid()} on {socket.gethostname()}",
            "held": [lease._id for lease in _held.get()],
            **({"wait": True} if self._patience > 0 else {}),
            **fields,
        }
        self.grant: dict[str, Any] = {}

    async def begin(self) -> bool:
        """Waits for its turn, and returns whether the work is due."""
        self.grant = await self._await_turn(self._body, self._patience)
        return bool(self.grant["outcome"] == "run")

    async def _await_turn(self, body: dict[str, object], patience: float) -> dict[str, Any]:
        target = "/v1/locks" + url_path(self._key)
        started = time.monotonic()
        moved, ahead = started, None
        try:
            while True:
                self._asked_at = time.monotonic()
                reply = dict(await self._transport.call("POST", target, Effect.REPEATABLE, body))
                if reply["outcome"] != "waiting":
                    return reply
                now = time.monotonic()
                if reply["ahead"] != ahead:
                    moved, ahead = now, reply["ahead"]
                left = patience - (now - started)
                if left <= 0:
                    raise BusyError(
                        f"{list(self._key)} is busy: {reply['holder']!r} has it; "
                        "wait longer, or try again later"
                    )
                # A free key lies idle until the next in line asks, so the front asks most often.
                pause = max((1 + reply["ahead"]) / 1000, (now - moved) / 4)
                await self._transport.runtime.sleep(min(pause, _LONGEST_PAUSE_SECONDS, left))
        except BaseException as failure:
            if ahead is not None and not isinstance(
                failure, UnavailableError | OutcomeUnknownError
            ):
                # A place that is not given up lapses by itself.
                with contextlib.suppress(LoamError):
                    leave = {"id": body["id"]}
                    await self._transport.call("POST", target + "?leave", Effect.REPEATABLE, leave)
            if not isinstance(failure, Exception):
                self._transport.runtime.spawn(self._release_unseen(target), "loam-lease")
            raise

    async def _release_unseen(self, target: str) -> None:
        """A cancelled request may have been granted, and would hold the key for a whole lease."""
        with contextlib.suppress(LoamError):
            release = {"id": self._body["id"], "ending": "released"}
            await self._transport.call("POST", target + "?finish", Effect.REPEATABLE, release)

    def keep(self, result: object) -> Any:
        """Has the result stored with the step's success, and returns it as later callers get it."""
        try:
            frozen = Frozen(with_lists_for_tuples(result))
        except (InvalidError, LimitError) as unfit:
            self._unfit = unfit
            return None
        self._kept = {"result": frozen}
        return self._transport.decode(frozen.text.encode())

    async def _record_success(self, lease: Lease) -> None:
        """Work that is done must not be repeated, even if its result cannot be kept."""
        try:
            await lease._call("finish", Effect.WRITE, **self._kept)
        except LimitError:
            await lease._call("finish", Effect.WRITE)
            raise
        if self._unfit is not None:
            raise self._unfit

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[Lease]:
        """Holds the lease during the body, and then records how that ended."""
        lease = Lease(self._transport, self._key, self.grant, self._asked_at)
        self._transport.runtime.spawn(lease._keep_renewed(), "loam-lease")
        outer = _held.set((*_held.get(), lease))
        try:
            yield lease
        except BaseException as failure:
            # The body's own failure matters more, and a lease that is not ended runs out.
            with contextlib.suppress(LoamError):
                await lease._call("finish", Effect.WRITE, ending=_ending(failure))
            raise
        else:
            try:
                await self._record_success(lease)
            except UnavailableError:
                lease.check()
                raise
        finally:
            lease._has_ended = True
            # In a forked child, the mailbox's lock may be held by a thread that is not there.
            if lease._is_ours:
                lease._ending.put(True)
            _held.reset(outer)


def _ending(failure: BaseException) -> str:
    if isinstance(failure, DeferredWorkError):
        return "released"
    return "failed" if isinstance(failure, Exception) else "interrupted"
