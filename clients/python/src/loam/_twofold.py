"""Lets one coroutine serve both the blocking client and the one for asyncio.

All logic is written as coroutines, which wait only through a Runtime. The blocking runtime blocks
where asyncio's would suspend, so a coroutine on it runs to its end in one step, with no event loop.
"""

import functools
from collections.abc import Callable, Coroutine
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast, overload

P = ParamSpec("P")
T = TypeVar("T")


class Blocking:
    """Marks a class whose twofold methods return their results."""


class Awaiting:
    """Marks a class whose twofold methods are awaited."""


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine of the blocking runtime, and returns its result."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    except RuntimeError as failure:
        # Python wraps a StopIteration that passes through a coroutine, such as a step's own.
        if not isinstance(failure.__cause__, StopIteration) or "coroutine" not in str(failure):
            raise
        raise failure.__cause__ from None
    raise AssertionError("a coroutine of the blocking runtime was suspended")


class twofold(Generic[P, T]):  # noqa: N801 - It is a decorator, as property is.
    """A public method that blocks on a Blocking class, and is a coroutine on an Awaiting one.

    Shared code cannot know which it gets, so it calls only private coroutines.
    """

    def __init__(self, method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> None:
        @functools.wraps(method)
        def blocking(*args: Any, **kwargs: Any) -> T:
            return finish(method(*args, **kwargs))

        self._awaiting = method
        self._blocking = blocking

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, T]: ...

    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...

    @overload
    def __get__(self, instance: None, owner: type) -> Callable[..., Any]: ...

    def __get__(self, instance: object, owner: type) -> Callable[..., Any]:
        function = self._blocking if issubclass(owner, Blocking) else self._awaiting
        return function if instance is None else MethodType(function, instance)
