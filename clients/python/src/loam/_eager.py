"""Refuses functions whose work would happen after the lease or the transaction around them."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from types import TracebackType
from typing import Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")


class DeferredWorkError(TypeError):
    """A function only prepares its work, as a coroutine or a generator does."""

    def __init__(self, func: object) -> None:
        super().__init__(
            f"{getattr(func, '__qualname__', func)} only prepares its work, as an async def or a "
            "generator does; pass a function that has finished when it returns, such as "
            "lambda: asyncio.run(work())"
        )


def eager(func: Callable[P, R]) -> Callable[P, R]:
    """Returns a function that refuses a deferred result. One that shows it is refused now."""
    if not callable(func):
        raise TypeError(f"a function is needed, not {type(func).__name__}; pass it uncalled")
    for candidate in (func, type(func).__call__):
        if (
            inspect.iscoroutinefunction(candidate)
            or inspect.isgeneratorfunction(candidate)
            or inspect.isasyncgenfunction(candidate)
        ):
            raise DeferredWorkError(func)

    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        result = func(*args, **kwargs)
        if inspect.iscoroutine(result):
            result.close()  # Python would warn a second time that it never ran.
            raise DeferredWorkError(func)
        if inspect.isawaitable(result) or inspect.isgenerator(result) or inspect.isasyncgen(result):
            raise DeferredWorkError(func)
        return result

    return checked


class Scope(Generic[T]):
    """A context manager that may also decorate a function, if that one is eager."""

    def __init__(self, make: Callable[[], contextlib.AbstractContextManager[T]]) -> None:
        self._make = make
        self._manager = make()

    def __enter__(self) -> T:
        return self._manager.__enter__()

    def __exit__(
        self,
        kind: type[BaseException] | None,
        failure: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool | None:
        return self._manager.__exit__(kind, failure, traceback)

    def __call__(self, func: Callable[P, R]) -> Callable[P, R]:
        checked = eager(func)

        @functools.wraps(func)
        def inside(*args: P.args, **kwargs: P.kwargs) -> Any:
            with self._make():
                return checked(*args, **kwargs)

        return inside


def scope(body: Callable[P, Iterator[T]]) -> Callable[P, Scope[T]]:
    """Like contextlib.contextmanager, whose managers would let an async def escape them."""
    manager = contextlib.contextmanager(body)

    @functools.wraps(body)
    def make(*args: P.args, **kwargs: P.kwargs) -> Scope[T]:
        return Scope(lambda: manager(*args, **kwargs))

    return make
