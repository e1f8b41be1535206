"""Refuses functions whose work would happen after the lease or the transaction around them."""

import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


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
