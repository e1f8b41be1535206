"""The client of the Humus listener: entities that last for as long as they are revisited."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from ._errors import InvalidError, MissingError
from ._settings import Settings, parse_addresses
from ._threads import Threads
from ._transport import Effect, Request, Transport
from ._twofold import Blocking, twofold
from ._values import Duration, durations, encode, exact_number, url_path


@dataclass(frozen=True)
class Entity:
    """The address of one entity."""

    path: str
    id: int


def _names(path: str) -> list[str]:
    inner = path.removeprefix("/").rstrip("/")
    return inner.split("/") if inner else []


def _target(path: str, parameters: Iterable[tuple[str, object]] = ()) -> str:
    query = urlencode(list(parameters))
    return (url_path(_names(path)) or "/") + ("?" + query if query else "")


class Humus(Blocking):
    """A path is written as in a URL, such as "/a/b". It holds any number of entities.

    With no URL it takes HUMUS_SOCKET_ADDRESS, or else the listener's default port.
    """

    def __init__(
        self,
        url: str | Sequence[str] | None = None,
        *,
        timeout: Duration = 10,
        parse_float: Callable[[str], Any] = exact_number,
    ) -> None:
        if url is None:
            url = os.environ.get("HUMUS_SOCKET_ADDRESS", "127.0.0.1:3030")
        settings = Settings(parse_addresses(url))
        self._transport = Transport(Threads(), settings, timeout, parse_float)

    @twofold
    async def add(
        self,
        path: str,
        value: object,
        *,
        lifetime: Duration | None = None,
        also: Sequence[str] = (),
    ) -> Entity:
        """Adds an entity at a path, and at further ones, with one lifetime for all."""
        if isinstance(also, str):
            raise InvalidError("also takes a list of paths")
        others = [("also", "/" + "/".join(_names(other))) for other in also]
        target = _target(path, [*durations(lifetime=lifetime).items(), *others])
        reply = await self._transport.send(Request("POST", target, Effect.WRITE, encode(value)))
        return Entity(path, int(parse_qs(urlsplit(reply.header("location")).query)["id"][0]))

    @twofold
    async def get(self, path: str) -> list[Any]:
        """Returns the entities at or beneath a path, oldest first, and renews those at it."""
        return list(await self._transport.call("GET", _target(path), Effect.READ))

    @twofold
    async def fetch(self, entity: Entity) -> Any:
        """Returns and renews one entity, or raises MissingError."""
        return await self._transport.call(
            "GET", _target(entity.path, [("id", entity.id)]), Effect.READ
        )

    @twofold
    async def replace(
        self, entity: Entity, value: object, *, lifetime: Duration | None = None
    ) -> None:
        """Gives an entity another value, or raises MissingError."""
        target = _target(entity.path, [("id", entity.id), *durations(lifetime=lifetime).items()])
        await self._transport.send(Request("PUT", target, Effect.WRITE, encode(value)))

    @twofold
    async def remove(self, entity: Entity) -> bool:
        """Removes one entity, and returns whether it was still there."""
        try:
            await self._transport.send(
                Request("DELETE", _target(entity.path, [("id", entity.id)]), Effect.WRITE)
            )
        except MissingError:
            return False
        return True

    @twofold
    async def clear(self, path: str) -> None:
        """Removes all that get lists for a path. For everything, that is "/"."""
        if not path:
            raise InvalidError('the path is empty; to remove everything, write "/"')
        await self._transport.send(Request("DELETE", _target(path), Effect.WRITE))

    @twofold
    async def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> "Humus":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()
