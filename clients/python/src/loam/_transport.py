"""HTTP to whichever server answers, with retries that apply a write once."""

import enum
import math
import os
import random
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import _values
from ._errors import (
    DeniedError,
    InvalidError,
    LoamError,
    OutcomeUnknownError,
    UnavailableError,
    from_problem,
)
from ._http import Connection, header
from ._pool import Pool
from ._runtime import UNLIMITED, Runtime
from ._settings import Address, Settings

LONG_WORK_SECONDS = 600
"""The wait for work that grows with the data, such as building an index."""

_FIRST_PAUSE_SECONDS = 0.004
_LONGEST_PAUSE_SECONDS = 0.2


class Effect(enum.Enum):
    """What sending a request twice would do."""

    READ = enum.auto()
    REPEATABLE = enum.auto()
    """It writes, but a repeat changes nothing further."""
    WRITE = enum.auto()
    """It needs an Idempotency-Key."""


@dataclass(slots=True)
class Request:
    method: str
    target: str
    effect: Effect
    body: bytes | None = None
    headers: str = ""
    """Further header lines, each with its line break."""
    wait: float = 0
    """How many seconds the server may hold the reply, or a stream's next event, back."""
    is_stream: bool = False
    """Whether the body of a success is left for the caller to read."""


@dataclass(slots=True)
class Reply:
    status: int
    head: bytes
    body: bytes
    connection: Connection
    """For a stream, the caller reads and closes it."""

    def header(self, name: str) -> str:
        return header(self.head, name)


class _How(enum.Enum):
    UNSENT = enum.auto()
    UNANSWERED = enum.auto()
    TURNED_AWAY = enum.auto()
    UNDECIDED = enum.auto()


class _TryError(Exception):
    """A server gave no final answer, so the request may be tried again, there or elsewhere."""

    def __init__(self, how: _How, cause: str) -> None:
        super().__init__(cause)
        self.how = how


def _is_in_doubt(request: Request, failures: list[_TryError]) -> bool:
    doubtful = (_How.UNANSWERED, _How.UNDECIDED)
    return request.effect != Effect.READ and any(each.how in doubtful for each in failures)


def _given_up(request: Request, failures: list[_TryError], cause: str) -> LoamError:
    if not _is_in_doubt(request, failures):
        return UnavailableError(f"{cause}; nothing was changed; check that the server is running")
    if failures[-1].how == _How.UNDECIDED:
        return OutcomeUnknownError(str(failures[-1]))
    return OutcomeUnknownError(
        f"outcome unknown: the write was sent but not confirmed ({cause}); "
        "read the key before you repeat it"
    )


def _unreachable(address: Address, error: Exception) -> str:
    cause = f"cannot reach {address.url}: {error}"
    if isinstance(error, ssl.SSLError) and "_" in address.host:
        # A proxy in front of the server may take such a name, so it is tried first.
        cause += "; loam-server's TLS allows no underscore in a host's name, so use another name"
    return cause


def _refusal(reply: Reply) -> Exception:
    refusal = from_problem(reply.status, reply.body)
    if reply.status == 502:
        # Only a proxy answers so, when its own connection to the server is refused or cut.
        return _TryError(_How.UNANSWERED, str(refusal))
    if isinstance(refusal, UnavailableError):
        return _TryError(_How.TURNED_AWAY, str(refusal))
    if isinstance(refusal, OutcomeUnknownError):
        return _TryError(_How.UNDECIDED, str(refusal))
    return refusal


class Transport:
    """It is thread-safe. Each process and event loop gets connections of its own."""

    def __init__(
        self,
        runtime: Runtime,
        settings: Settings,
        timeout: _values.Duration,
        parse_float: Callable[[str], Any],
    ) -> None:
        self.runtime = runtime
        self.decode = _values.decoder(parse_float)
        self._settings = settings
        self._parse_float = parse_float
        self._patience = _values.seconds(timeout)
        if not 0 < self._patience < math.inf:
            raise InvalidError("the timeout must be more than zero, and have an end")
        # With several servers, a silent one must leave time for the next.
        self._silence = self._patience / min(len(settings.addresses), 2)
        self._credentials = f"Authorization: Bearer {settings.token}\r\n" if settings.token else ""
        self._tls = self._load_tls()
        self._current = 0
        self._answered_at: float | None = None
        self._pool = Pool(runtime, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Transport, (self.runtime, self._settings, self._patience, self._parse_float)

    async def call(self, method: str, target: str, effect: Effect, *body: object) -> Any:
        """Sends at most one value as JSON, and returns the JSON reply, if there is one."""
        content = _values.encode(*body) if body else None
        return self.json(await self.send(Request(method, target, effect, content)))

    def json(self, reply: Reply) -> Any:
        if not reply.body:
            return None
        if b"/json" not in reply.head:
            raise from_problem(reply.status, b"")
        return self.decode(reply.body)

    async def send(self, request: Request) -> Reply:
        """Returns a reply that is a success, and raises the error of any other."""
        addresses = self._settings.addresses
        rest = self._after_host(request)
        started = time.monotonic()
        pause = _FIRST_PAUSE_SECONDS
        failures: list[_TryError] = []
        while True:
            index = self._current
            pool, owner = self._pool, self.runtime.owner()
            if pool.owner != owner:
                pool = self._pool = Pool(self.runtime, owner)
            try:
                if request.wait or pool.turn is UNLIMITED:
                    return await self._try(pool, addresses[index], request, rest)
                return await self._try_in_turn(pool, addresses[index], request, rest)
            except _TryError as failure:
                failures.append(failure)
            except DeniedError as refusal:
                # This one comes before the store is asked, so it settles no earlier try.
                if not _is_in_doubt(request, failures):
                    raise
                raise _given_up(request, failures, str(refusal)) from None
            self._current = (index + 1) % len(addresses)
            if len(failures) >= len(addresses):
                if time.monotonic() - started >= self._patience_after(failures):
                    cause = ", ".join(str(failure) for failure in failures[-len(addresses) :])
                    raise _given_up(request, failures, cause)
                # The pauses are scattered, so that rivals do not keep meeting.
                await self.runtime.sleep(random.uniform(pause / 2, pause))
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def close(self) -> None:
        self._pool.close()

    def _patience_after(self, failures: list[_TryError]) -> float:
        """A server that answers has already waited for its cluster, so it gets less time."""
        last = failures[-1].how
        if last == _How.UNDECIDED:
            return 0 if len(failures) > len(self._settings.addresses) else self._patience / 2
        if last == _How.TURNED_AWAY:
            return self._patience / 2
        was_there = self._answered_at or any(each.how != _How.UNSENT for each in failures)
        return self._patience if was_there else 0

    async def _try_in_turn(
        self, pool: Pool, address: Address, request: Request, rest: bytes
    ) -> Reply:
        queued_at = time.monotonic()
        async with pool.turn:
            if time.monotonic() - max(queued_at, self._answered_at or 0) > self._patience:
                raise _TryError(_How.UNSENT, f"{address.url} does not answer earlier requests")
            return await self._try(pool, address, request, rest)

    async def _try(self, pool: Pool, address: Address, request: Request, rest: bytes) -> Reply:
        how = _How.UNSENT
        connection = pool.take(address.url, for_write=request.effect is not Effect.READ)
        try:
            connection = connection or await self._connect(address)
            if request.wait and not request.is_stream:
                connection.stream.set_silence(self._silence + request.wait)
            line = f"{request.method} {address.prefix}{request.target} HTTP/1.1\r\n"
            await connection.stream.send(f"{line}Host: {address.authority}\r\n".encode() + rest)
            how = _How.UNANSWERED
            await connection.read_head()
            self._answered_at = time.monotonic()
            reply = Reply(connection.status, connection.head, b"", connection)
            if request.is_stream and reply.status < 300:
                connection.stream.set_silence(self._silence + request.wait)
                return reply
            reply.body = await connection.read_body()
            if request.wait:
                connection.stream.set_silence(self._silence)
        except BaseException as failure:
            # Also after a cancellation, since the late reply would pass for the next request's.
            if connection is not None:
                connection.stream.close()
            if isinstance(failure, OSError):
                raise _TryError(how, _unreachable(address, failure)) from failure
            raise
        pool.give_back(address.url, connection)
        if reply.status >= 300:
            raise _refusal(reply)
        return reply

    async def _connect(self, address: Address) -> Connection:
        tls = self._tls if address.scheme == "https" else None
        return Connection(await self.runtime.connect(address, tls, self._silence))

    def _after_host(self, request: Request) -> bytes:
        """Returns the part of a request that is the same in every try."""
        lines = self._credentials + request.headers
        if request.effect is Effect.WRITE:
            lines += f"Idempotency-Key: {os.urandom(16).hex()}\r\n"
        if request.body is not None:
            lines += f"Content-Type: application/json\r\nContent-Length: {len(request.body)}\r\n"
        elif request.method != "GET":
            lines += "Content-Length: 0\r\n"
        return f"{lines}\r\n".encode() + (request.body or b"")

    def _load_tls(self) -> ssl.SSLContext | None:
        if all(address.scheme == "http" for address in self._settings.addresses):
            return None
        try:
            return ssl.create_default_context(cafile=self._settings.ca_file)
        except OSError as error:
            file = self._settings.ca_file
            raise InvalidError(f"cannot read certificates from {file}: {error}") from None
