"""The rules that belong to a key: its members' lifetimes, its indexes and its history."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

from ._errors import InvalidError
from ._find import Field, field_text
from ._transport import LONG_WORK_SECONDS, Effect, Request, Transport
from ._twofold import twofold
from ._values import Duration, Name, duration_text, durations, encode, target

Index: TypeAlias = str | Field | Sequence[str | Field]
"""A field, or several in turn."""


def _indexes(indexes: Iterable[Index] | None) -> list[list[str]] | None:
    if isinstance(indexes, str | Field):
        raise InvalidError("index and unique take a list; for one field, write [field]")
    if indexes is None:
        return None
    each = ([index] if isinstance(index, str | Field) else index for index in indexes)
    return [[field_text(field) for field in fields] for fields in each]


class Policies:
    """A policy has four groups: the lifetime's fields, index, unique and history."""

    _transport: Transport

    @twofold
    async def policy(self, *key: Name) -> dict[str, Any]:
        """Returns the fields of the key's own policy."""
        where = target("/v1/tree", key, policy=True)
        return dict(await self._transport.call("GET", where, Effect.READ))

    @twofold
    async def set_policy(
        self,
        *key: Name,
        ttl: Duration | None = None,
        idle: Duration | None = None,
        jitter: float | None = None,
        fade: bool | None = None,
        capacity: int | None = None,
        index: Iterable[Index] | None = None,
        unique: Iterable[Index] | None = None,
        history: Duration | Literal[False] | None = None,
    ) -> None:
        """Replaces the groups that are given, and leaves the others. With none it removes all."""
        given = {
            **durations(ttl=ttl, idle=idle),
            "jitter": jitter,
            "fade": fade,
            "capacity": capacity,
            "index": _indexes(index),
            "unique": _indexes(unique),
            "history": history if history is None or history is False else duration_text(history),
        }
        await self._put_policy(key, {name: it for name, it in given.items() if it is not None})

    @twofold
    async def remove_policy(
        self, *key: Name, group: Literal["lifetime", "index", "unique", "history"]
    ) -> None:
        """Removes one group, and leaves the others."""
        await self._put_policy(key, {"ttl" if group == "lifetime" else group: None})

    async def _put_policy(self, key: tuple[Name, ...], fields: dict[str, Any]) -> None:
        where = target("/v1/tree", key, policy=True)
        wait = LONG_WORK_SECONDS if fields.get("index") or fields.get("unique") else 0
        await self._transport.send(Request("PUT", where, Effect.WRITE, encode(fields), wait=wait))
