"""The runtime of the client for asyncio."""

import asyncio
import contextlib
import inspect
import os
import ssl
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Generic, TypeVar, cast

from ._eager import DeferredWorkError, check_callable, is_generator
from ._settings import Address

T = TypeVar("T")

_READ_AHEAD_PIECES = 4

# An event loop holds its tasks only weakly.
_running: set[asyncio.Task[Any]] = set()


def _start(work: Coroutine[Any, Any, T], name: str) -> asyncio.Task[T]:
    task = asyncio.create_task(work, name=name)
    _running.add(task)
    task.add_done_callback(_running.discard)
    return task


class TaskMailbox(Generic[T]):
    """Unlike asyncio.wait_for on a Queue, it needs no task, and loses no item at a time-out."""

    def __init__(self) -> None:
        self.items: deque[T] = deque()
        self._waiters: list[asyncio.Future[bool]] = []

    def put(self, item: T) -> None:
        self.items.append(item)
        for waiter in self._waiters:
            _settle(waiter, True)

    async def get(self, timeout: float | None = None) -> T | None:
        loop = asyncio.get_running_loop()
        deadline = None if timeout is None else loop.time() + timeout
        while not self.items:
            waiter: asyncio.Future[bool] = loop.create_future()
            timer = None if deadline is None else loop.call_at(deadline, _settle, waiter, False)
            self._waiters.append(waiter)
            try:
                if not await waiter:
                    return None
            finally:
                self._waiters.remove(waiter)
                if timer is not None:
                    timer.cancel()
        return self.items.popleft()


def _settle(waiter: asyncio.Future[bool], has_item: bool) -> None:
    if not waiter.done():
        waiter.set_result(has_item)


class TaskStream(asyncio.BufferedProtocol):
    def __init__(self, silence: float) -> None:
        self._silence = silence
        self._loop = asyncio.get_running_loop()
        self._process = os.getpid()
        self._buffer = memoryview(bytearray(1 << 16))
        self._pieces: TaskMailbox[bytes | Exception] = TaskMailbox()
        self._is_paused = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        self._pieces.put(self._buffer[:nbytes].tobytes())
        if len(self._pieces.items) >= _READ_AHEAD_PIECES and not self._is_paused:
            self._is_paused = True
            self._transport.pause_reading()

    def connection_lost(self, exc: Exception | None) -> None:
        self._pieces.put(exc or b"")

    def set_silence(self, seconds: float) -> None:
        self._silence = seconds

    async def send(self, data: bytes) -> None:
        self._transport.write(data)

    async def receive(self) -> bytes:
        if self._is_paused and not self._pieces.items:
            self._is_paused = False
            self._transport.resume_reading()
        piece = await self._pieces.get(self._silence)
        if isinstance(piece, bytes):
            return piece
        raise piece or TimeoutError("timed out")

    def is_quiet(self) -> bool:
        return not self._pieces.items and not self._transport.is_closing()

    def interrupt(self) -> None:
        self.close()

    def close(self) -> None:
        # A forked child shares its parent's selector. The collector may call this on any thread.
        if self._process == os.getpid() and not self._transport.is_closing():
            with contextlib.suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._transport.abort)


class Tasks:
    def owner(self) -> object:
        return asyncio.get_running_loop()

    async def connect(
        self, address: Address, tls: ssl.SSLContext | None, timeout: float
    ) -> TaskStream:
        connecting = asyncio.get_running_loop().create_connection(
            lambda: TaskStream(timeout), address.host, address.port, ssl=tls
        )
        opening = _start(connecting, "loam-connect")
        try:
            # Before Python 3.12, wait_for loses a cancellation that comes as its work ends.
            if not (await asyncio.wait([opening], timeout=timeout))[0]:
                raise TimeoutError("timed out")
        except BaseException:
            if not opening.cancel() and not opening.cancelled() and not opening.exception():
                opening.result()[1].close()
            raise
        return opening.result()[1]

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    def mailbox(self) -> TaskMailbox[Any]:
        return TaskMailbox()

    def limit(self, tasks: int) -> asyncio.Semaphore:
        return asyncio.Semaphore(tasks)

    def spawn(self, work: Coroutine[Any, Any, None], name: str) -> Callable[[], object]:
        return _start(work, name).cancel

    async def shield(self, work: Coroutine[Any, Any, None]) -> None:
        task = _start(work, "loam-shielded")
        # After a cancellation nobody is left to hear of a failure.
        task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        await asyncio.shield(task)

    def adopt(self, func: Callable[..., object]) -> Callable[..., Awaitable[Any]]:
        check_callable(func)
        if inspect.isgeneratorfunction(func) or inspect.isasyncgenfunction(func):
            raise DeferredWorkError(func)

        async def call(*args: object) -> object:
            result = func(*args)
            while inspect.isawaitable(result):
                result = await result
            if is_generator(result):
                raise DeferredWorkError(func)
            return result

        return call
