"""Context managers that are written once for both clients."""

import functools
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from types import MethodType, TracebackType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from ._eager import eager
from ._twofold import Awaiting, Blocking, finish

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")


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


class twofold_scope(Generic[P, T]):  # noqa: N801 - It is a decorator, as property is.
    """Like twofold, for a context manager: a Scope, or else one for async with."""

    def __init__(self, body: Callable[Concatenate[Any, P], AsyncIterator[T]]) -> None:
        manager = asynccontextmanager(body)

        @functools.wraps(body)
        def blocking(*args: Any, **kwargs: Any) -> Scope[T]:
            return Scope(lambda: manager(*args, **kwargs))

        self._awaiting = manager
        self._blocking = blocking

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, Scope[T]]: ...

    @overload
    def __get__(
        self, instance: Awaiting, owner: type
    ) -> Callable[P, AbstractAsyncContextManager[T]]: ...

    @overload
    def __get__(self, instance: None, owner: type) -> Callable[..., Any]: ...

    def __get__(self, instance: object, owner: type) -> Callable[..., Any]:
        function = self._blocking if issubclass(owner, Blocking) else self._awaiting
        return function if instance is None else MethodType(function, instance)
