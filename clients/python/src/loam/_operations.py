"""The reads and writes that a client and a transaction share, as operations of /v1/txn."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeAlias

from ._errors import InvalidError, MissingError
from ._twofold import twofold
from ._values import Duration, Key, below_root, checked, durations, instant, seconds

Operation: TypeAlias = dict[str, Any]
Result: TypeAlias = dict[str, Any]
"""It has the member "value", unless the operation found nothing."""


@dataclass(frozen=True)
class Stat:
    """A node's metadata. A sticky node has no duration, and expires only with an ancestor."""

    type: str
    size: int
    version: int
    revision: int
    modified: datetime
    lifetime: str
    duration: timedelta | None
    expires: datetime | None


@dataclass(frozen=True)
class Entry:
    """A node's exact value with its metadata."""

    value: Any
    stat: Stat


def _stat(fields: dict[str, Any]) -> Stat:
    duration, expires = fields["duration"], fields["expires"]
    return Stat(
        fields["type"],
        fields["size"],
        fields["version"],
        fields["revision"],
        instant(fields["modified"]),
        fields["lifetime"],
        None if duration is None else timedelta(seconds=seconds(duration)),
        None if expires is None else instant(expires),
    )


def reading(op: str, key: tuple[str, ...]) -> Operation:
    return {"op": op, "key": checked(key)}


def writing(op: str, key: tuple[str, ...], **fields: object) -> Operation:
    return {"op": op, "key": below_root(key), **fields}


class Operations(ABC):
    """A key is given as its names. ttl and idle give a lifetime to what a write creates."""

    @abstractmethod
    async def _get(self, key: Key) -> Result: ...

    @abstractmethod
    async def _read(self, operation: Operation) -> Result: ...

    @abstractmethod
    async def _change(self, operation: Operation) -> Result:
        """Runs a write whose result is wanted."""

    @abstractmethod
    async def _write(self, operation: Operation) -> None: ...

    @twofold
    async def get(self, *key: str, default: Any = None) -> Any:
        """Returns the value, or the default if the key is missing."""
        return (await self._get(key)).get("value", default)

    @twofold
    async def fetch(self, *key: str) -> Any:
        """Returns the value, and raises MissingError if there is none."""
        result = await self._get(key)
        if "value" not in result:
            raise MissingError(f"there is nothing at {list(key)}")
        return result["value"]

    @twofold
    async def contains(self, *key: str) -> bool:
        return bool(await self._read(reading("stat", key)))

    @twofold
    async def keys(self, *key: str) -> list[str]:
        """Returns the names of an object's members, in order; none if the key is missing."""
        return list((await self._read(reading("keys", key))).get("value", ()))

    @twofold
    async def stat(self, *key: str) -> Stat | None:
        """Returns the metadata, without renewing an idle node."""
        found = (await self._read(reading("stat", key))).get("value")
        return None if found is None else _stat(found)

    @twofold
    async def entry(self, *key: str) -> Entry | None:
        found = (await self._read(reading("entry", key))).get("value")
        return None if found is None else Entry(found["value"], _stat(found))

    @twofold
    async def set(
        self, *key: str, value: object, ttl: Duration | None = None, idle: Duration | None = None
    ) -> None:
        """Replaces the value, and sets its lifetime anew."""
        await self._write(writing("put", key, value=value, **durations(ttl=ttl, idle=idle)))

    @twofold
    async def set_reference(
        self,
        *key: str,
        target: Sequence[str],
        ttl: Duration | None = None,
        idle: Duration | None = None,
    ) -> None:
        """Stores a reference to the key with these names, which queries follow."""
        if isinstance(target, str):
            raise InvalidError("the target is a list of names; for one, write [name]")
        lifetime = durations(ttl=ttl, idle=idle)
        await self._write(writing("reference", key, target=below_root(target), **lifetime))

    @twofold
    async def merge(
        self, *key: str, value: object, ttl: Duration | None = None, idle: Duration | None = None
    ) -> None:
        """Applies a JSON Merge Patch, in which None deletes a member."""
        await self._write(writing("merge", key, value=value, **durations(ttl=ttl, idle=idle)))

    @twofold
    async def append(
        self, *key: str, value: object, ttl: Duration | None = None, idle: Duration | None = None
    ) -> None:
        """Adds one item at the end of a list. A missing key becomes a list."""
        await self._write(writing("append", key, values=[value], **durations(ttl=ttl, idle=idle)))

    @twofold
    async def extend(
        self,
        *key: str,
        values: Iterable[object],
        ttl: Duration | None = None,
        idle: Duration | None = None,
    ) -> None:
        """Adds several items at the end of a list."""
        if isinstance(values, str | bytes):
            raise InvalidError("extend takes several items; for one, use append")
        await self._write(
            writing("append", key, values=list(values), **durations(ttl=ttl, idle=idle))
        )

    @twofold
    async def prepend(
        self, *key: str, value: object, ttl: Duration | None = None, idle: Duration | None = None
    ) -> None:
        """Adds one item at the front of a list."""
        await self._write(writing("prepend", key, values=[value], **durations(ttl=ttl, idle=idle)))

    @twofold
    async def remove(self, *key: str, value: object) -> bool:
        """Removes a list's first item that is written like this one; returns whether one was."""
        return bool((await self._change(writing("remove", key, value=value)))["value"])

    @twofold
    async def pop(self, *key: str, default: Any = None) -> Any:
        """Takes a list's last item, or returns the default if it is empty or missing."""
        return (await self._change(writing("pop", key))).get("value", default)

    @twofold
    async def shift(self, *key: str, default: Any = None) -> Any:
        """Takes a list's first item, or returns the default if it is empty or missing."""
        return (await self._change(writing("shift", key))).get("value", default)

    @twofold
    async def delete(self, *key: str) -> bool:
        """Deletes a node with all beneath it, and returns whether there was one."""
        return bool((await self._change(writing("delete", key)))["value"])

    @twofold
    async def increment(
        self, *key: str, by: int = 1, ttl: Duration | None = None, idle: Duration | None = None
    ) -> int:
        """Adds to an integer, which is 0 if missing, and returns the sum."""
        operation = writing("increment", key, value=by, **durations(ttl=ttl, idle=idle))
        return int((await self._change(operation))["value"])

    @twofold
    async def expire(
        self, *key: str, ttl: Duration | None = None, idle: Duration | None = None
    ) -> bool:
        """Gives a node another lifetime, counted from now, and returns whether there is one."""
        if ttl is None and idle is None:
            raise InvalidError("expire needs ttl or idle; persist makes a node sticky")
        return bool(
            (await self._change(writing("expire", key, **durations(ttl=ttl, idle=idle))))["value"]
        )

    @twofold
    async def persist(self, *key: str) -> bool:
        """Makes a node sticky, and returns whether there is one."""
        return bool((await self._change(writing("expire", key)))["value"])
