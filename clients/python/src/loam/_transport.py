"""HTTP to whichever server answers, with retries that apply a write once."""

import contextlib
import enum
import http.client
import os
import random
import secrets
import selectors
import socket
import ssl
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from . import _values
from ._errors import (
    DeniedError,
    InvalidError,
    LoamError,
    OutcomeUnknownError,
    UnavailableError,
    from_problem,
)
from ._settings import Address, Settings

T = TypeVar("T")

NETWORK_ERRORS = (OSError, http.client.HTTPException)


class Effect(enum.Enum):
    """What sending a request twice would do."""

    READ = enum.auto()
    REPEATABLE = enum.auto()
    """It writes, but a repeat changes nothing further."""
    WRITE = enum.auto()
    """It needs an Idempotency-Key."""


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    effect: Effect
    body: bytes | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes


@dataclass(frozen=True)
class Exchange:
    """A request whose reply has begun."""

    address: Address
    connection: http.client.HTTPConnection
    sock: socket.socket
    response: http.client.HTTPResponse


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


def pauses(longest: float) -> Iterator[float]:
    """Yields ever longer pauses, scattered so that rivals do not keep meeting."""
    pause = 0.004
    while True:
        yield random.uniform(pause / 2, pause)
        pause = min(longest, pause * 2)


class _Pool:
    """The idle connections of one process."""

    def __init__(self) -> None:
        self.process = os.getpid()
        self._idle: dict[Address, list[http.client.HTTPConnection]] = {}
        self._lock = threading.Lock()
        weakref.finalize(self, _close_all, self._idle)

    def take(self, address: Address) -> http.client.HTTPConnection | None:
        with self._lock:
            idle = self._idle.get(address)
            return idle.pop() if idle else None

    def give_back(self, address: Address, connection: http.client.HTTPConnection) -> None:
        with self._lock:
            self._idle.setdefault(address, []).append(connection)

    def close(self) -> None:
        with self._lock:
            _close_all(self._idle)


def _close_all(idle: dict[Address, list[http.client.HTTPConnection]]) -> None:
    for connections in idle.values():
        while connections:
            connections.pop().close()


class Transport:
    """It is thread-safe, and a forked process gets connections of its own."""

    def __init__(
        self, settings: Settings, timeout: _values.Duration, parse_float: Callable[[str], Any]
    ) -> None:
        self._settings = settings
        self._patience = _values.seconds(timeout)
        if self._patience <= 0:
            raise InvalidError("the timeout must be more than zero")
        self._parse_float = parse_float
        self._tls = self._load_tls()
        self._current = 0
        self._was_reached = False
        self._last_pool = _Pool()

    @property
    def _pool(self) -> _Pool:
        """A child may use neither its parent's connections nor a lock held at the fork."""
        pool = self._last_pool
        if pool.process != os.getpid():
            pool = self._last_pool = _Pool()
        return pool

    def decode(self, text: bytes) -> Any:
        return _values.decode(text, self._parse_float)

    def call(
        self,
        method: str,
        target: str,
        effect: Effect,
        *body: object,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        """Sends at most one value as JSON, and returns the JSON reply, if there is one."""
        content = _values.encode(*body) if body else None
        reply = self.send(Request(method, target, effect, content, headers or {}))
        return self.decode(reply.body) if "json" in reply.headers.get_content_type() else None

    def send(self, request: Request) -> Reply:
        """Returns a reply that is a success, and raises the error of any other."""
        return self._retry(request, self._read_whole)

    def open(self, request: Request) -> Exchange:
        """Returns a success whose body is yet to be read. The caller closes it."""
        return self._retry(request, lambda exchange: exchange)

    def close(self) -> None:
        self._pool.close()

    def _read_whole(self, exchange: Exchange) -> Reply:
        response = exchange.response
        reply = Reply(response.status, response.headers, response.read())
        if not response.will_close:
            self._pool.give_back(exchange.address, exchange.connection)
        return reply

    def _retry(self, request: Request, take: Callable[[Exchange], T]) -> T:
        addresses = self._settings.addresses
        request = replace(request, headers=self._headers(request))
        started = time.monotonic()
        waits = pauses(0.2)
        failures: list[_TryError] = []
        while True:
            index = self._current
            try:
                return self._try(addresses[index], request, take)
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
                time.sleep(next(waits))

    def _patience_after(self, failures: list[_TryError]) -> float:
        """A server that answers has already waited for its cluster, so it gets less time."""
        last = failures[-1].how
        if last == _How.UNDECIDED:
            return 0 if len(failures) > len(self._settings.addresses) else self._patience / 2
        if last == _How.TURNED_AWAY:
            return self._patience / 2
        was_there = self._was_reached or any(each.how != _How.UNSENT for each in failures)
        return self._patience if was_there else 0

    def _try(self, address: Address, request: Request, take: Callable[[Exchange], T]) -> T:
        how = _How.UNSENT
        try:
            with contextlib.ExitStack() as on_failure:
                connection = self._connect(address)
                on_failure.callback(connection.close)
                sock = connection.sock
                target = address.prefix + request.target
                connection.request(request.method, target, request.body, dict(request.headers))
                how = _How.UNANSWERED
                exchange = Exchange(address, connection, sock, connection.getresponse())
                self._was_reached = True
                if exchange.response.status < 300:
                    taken = take(exchange)
                    on_failure.pop_all()
                    return taken
                reply = self._read_whole(exchange)
                on_failure.pop_all()
        except NETWORK_ERRORS as error:
            raise _TryError(how, _unreachable(address, error)) from error
        refusal = from_problem(reply.status, reply.body)
        if isinstance(refusal, UnavailableError):
            raise _TryError(_How.TURNED_AWAY, str(refusal))
        if isinstance(refusal, OutcomeUnknownError):
            raise _TryError(_How.UNDECIDED, str(refusal))
        raise refusal

    def _headers(self, request: Request) -> dict[str, str]:
        headers = dict(request.headers)
        if self._settings.token:
            headers["Authorization"] = "Bearer " + self._settings.token
        if request.body is not None:
            headers["Content-Type"] = "application/json"
        if request.effect == Effect.WRITE:
            headers["Idempotency-Key"] = secrets.token_hex(16)
        return headers

    def _connect(self, address: Address) -> http.client.HTTPConnection:
        while (idle := self._pool.take(address)) is not None:
            if self._is_quiet(idle):
                return idle
            idle.close()
        connection: http.client.HTTPConnection
        silence = self._patience / (1 if len(self._settings.addresses) == 1 else 2)
        if address.scheme == "https":
            connection = http.client.HTTPSConnection(
                address.host, address.port or 443, timeout=silence, context=self._tls
            )
        else:
            connection = http.client.HTTPConnection(address.host, address.port or 80, silence)
        try:
            connection.connect()
        except NETWORK_ERRORS:
            connection.close()
            raise
        return connection

    @staticmethod
    def _is_quiet(connection: http.client.HTTPConnection) -> bool:
        """A write sent to a server that has hung up would be in doubt, instead of refused."""
        with selectors.DefaultSelector() as selector:
            selector.register(connection.sock, selectors.EVENT_READ)
            return not selector.select(0)

    def _load_tls(self) -> ssl.SSLContext | None:
        if all(address.scheme == "http" for address in self._settings.addresses):
            return None
        try:
            return ssl.create_default_context(cafile=self._settings.ca_file)
        except OSError as error:
            file = self._settings.ca_file
            raise InvalidError(f"cannot read certificates from {file}: {error}") from None
