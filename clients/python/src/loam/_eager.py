"""Refuses functions whose work would happen after the lease or the transaction around them."""

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from types import TracebackType
from typing import Any, Generic, ParamSpec, TypeVar

from ._twofold import finish

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")


class DeferredWorkError(TypeError):
    """A function only prepares its work, as a coroutine or a generator does."""

    def __init__(self, func: object) -> None:
        super().__init__(
            f"{getattr(func, '__qualname__', func)} only prepares its work, as an async def or a "
            "generator does; pass a function that has finished when it returns, or give an "
            "async def to AsyncClient"
        )


def check_callable(func: object) -> None:
    if not callable(func):
        raise TypeError(f"a function is needed, not {type(func).__name__}; pass it uncalled")


def is_generator(result: object) -> bool:
    return inspect.isgenerator(result) or inspect.isasyncgen(result)


def eager(func: Callable[P, R]) -> Callable[P, R]:
    """Returns a function that refuses a deferred result. One that shows it is refused now."""
    check_callable(func)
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
        if inspect.isawaitable(result) or is_generator(result):
            raise DeferredWorkError(func)
        return result

    return checked


class Scope(Generic[T]):
    """An async context manager of the blocking runtime, as a plain one.

    It may also decorate a function, if that one is eager. The managers of contextlib would let an
    async def escape them.
    """

    def __init__(self, make: Callable[[], AbstractAsyncContextManager[T]]) -> None:
        self._make = make
        self._manager = make()

    def __enter__(self) -> T:
        return finish(self._manager.__aenter__())

    def __exit__(
        self,
        kind: type[BaseException] | None,
        failure: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool | None:
        return finish(self._manager.__aexit__(kind, failure, traceback))

    def __call__(self, func: Callable[P, R]) -> Callable[P, R]:
        checked = eager(func)

        @functools.wraps(func)
        def inside(*args: P.args, **kwargs: P.kwargs) -> Any:
            with Scope(self._make):
                return checked(*args, **kwargs)

        return inside
