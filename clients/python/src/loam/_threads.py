"""The runtime of the blocking client. None of its coroutines ever suspends."""

import contextlib
import os
import queue
import select
import socket
import ssl
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Generic, TypeVar

from ._eager import eager
from ._runtime import UNLIMITED
from ._settings import Address
from ._twofold import finish

T = TypeVar("T")


class SocketStream:
    def __init__(self, sock: socket.socket) -> None:
        self._sock = sock
        # Windows has no poll, and elsewhere select fails for a descriptor past 1023.
        self._poller = select.poll() if hasattr(select, "poll") else None
        if self._poller:
            self._poller.register(sock, select.POLLIN)

    def set_silence(self, seconds: float) -> None:
        self._sock.settimeout(seconds)

    async def send(self, data: bytes) -> None:
        self._sock.sendall(data)

    async def receive(self) -> bytes:
        return self._sock.recv(1 << 16)

    def is_quiet(self) -> bool:
        return not (
            self._poller.poll(0) if self._poller else select.select([self._sock], [], [], 0)[0]
        )

    def interrupt(self) -> None:
        # It fails only if the connection has ended already.
        with contextlib.suppress(OSError):
            socket.socket.shutdown(self._sock, socket.SHUT_RDWR)

    def close(self) -> None:
        self._sock.close()


class ThreadMailbox(Generic[T]):
    def __init__(self) -> None:
        self._items: queue.SimpleQueue[T] = queue.SimpleQueue()

    def put(self, item: T) -> None:
        self._items.put(item)

    async def get(self, timeout: float | None = None) -> T | None:
        try:
            return self._items.get(timeout=timeout)
        except queue.Empty:
            return None


class Threads:
    def owner(self) -> object:
        return os.getpid()

    async def connect(
        self, address: Address, tls: ssl.SSLContext | None, timeout: float
    ) -> SocketStream:
        sock = socket.create_connection((address.host, address.port), timeout)
        try:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return SocketStream(
                tls.wrap_socket(sock, server_hostname=address.host) if tls else sock
            )
        except BaseException:
            sock.close()
            raise

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def mailbox(self) -> ThreadMailbox[Any]:
        return ThreadMailbox()

    def limit(self, tasks: int) -> contextlib.nullcontext[None]:
        return UNLIMITED

    def spawn(self, work: Coroutine[Any, Any, None], name: str) -> Callable[[], object]:
        threading.Thread(target=finish, args=(work,), name=name, daemon=True).start()
        return lambda: None

    async def shield(self, work: Coroutine[Any, Any, None]) -> None:
        await work

    def adopt(self, func: Callable[..., object]) -> Callable[..., Awaitable[Any]]:
        checked = eager(func)

        async def call(*args: object) -> object:
            return checked(*args)

        return call
