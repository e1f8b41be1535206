"""All that differs between threads and asyncio: sockets, pauses, queues and users' functions."""

import ssl
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any, Protocol, TypeVar

from ._settings import Address

T = TypeVar("T")

UNLIMITED = nullcontext()
"""The limit that lets everybody in."""


class Stream(Protocol):
    """A connection's bytes. Every failure is an OSError."""

    def set_silence(self, seconds: float) -> None:
        """Sets how long the peer may do nothing before a TimeoutError."""

    async def send(self, data: bytes) -> None: ...

    async def receive(self) -> bytes:
        """Returns the next bytes, and none at the end."""

    def is_quiet(self) -> bool:
        """Whether the peer has neither sent anything nor hung up."""

    def interrupt(self) -> None:
        """Makes a receive that is waiting elsewhere return."""

    def close(self) -> None: ...


class Mailbox(Protocol[T]):
    """A queue with no bound."""

    def put(self, item: T) -> None: ...

    async def get(self, timeout: float | None = None) -> T | None:
        """Returns the oldest item, or None if the time runs out."""


class Runtime(Protocol):
    def owner(self) -> object:
        """Returns what connections belong to just now: the process, or its event loop."""

    async def connect(
        self, address: Address, tls: ssl.SSLContext | None, timeout: float
    ) -> Stream: ...

    async def sleep(self, seconds: float) -> None: ...

    def mailbox(self) -> Mailbox[Any]: ...

    def limit(self, tasks: int) -> AbstractAsyncContextManager[object]:
        """Returns what lets in so many tasks at once. Threads are few, and are all let in."""

    def spawn(self, work: Coroutine[Any, Any, None], name: str) -> Callable[[], object]:
        """Starts work that ends by itself, and returns what hastens that where it can."""

    async def shield(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs work that goes on to its end although the caller is cancelled."""

    def adopt(self, func: Callable[..., object]) -> Callable[..., Awaitable[Any]]:
        """Returns a user's function as one that has done its work once it has been awaited.

        A function that cannot be made so is a TypeError.
        """
