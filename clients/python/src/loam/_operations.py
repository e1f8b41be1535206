"""The reads and writes that a client and a transaction share, as operations of /v1/txn."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeAlias

from ._errors import InvalidError, MissingError
from ._find import Field, Member, Page, Where, selection
from ._twofold import twofold
from ._values import (
    Duration,
    Name,
    below_root,
    checked,
    durations,
    instant,
    optional_instant,
    optional_span,
    other_key,
)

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
    return Stat(
        fields["type"],
        fields["size"],
        fields["version"],
        fields["revision"],
        instant(fields["modified"]),
        fields["lifetime"],
        optional_span(fields["duration"]),
        optional_instant(fields["expires"]),
    )


def reading(op: str, key: Sequence[Name]) -> Operation:
    return {"op": op, "key": checked(key)}


def writing(op: str, key: Sequence[Name], **fields: object) -> Operation:
    return {"op": op, "key": below_root(key), **fields}


class Operations(ABC):
    """A key is given as its names. ttl and idle give a lifetime to what a write creates."""

    @abstractmethod
    async def _get(self, key: tuple[Name, ...]) -> Result: ...

    @abstractmethod
    async def _read(self, operation: Operation) -> Result: ...

    @abstractmethod
    async def _change(self, operation: Operation) -> Result:
        """Runs a write whose result is wanted."""

    @abstractmethod
    async def _write(self, operation: Operation) -> None: ...

    @twofold
    async def get(self, *key: Name, default: Any = None) -> Any:
        """Returns the value, or the default if the key is missing."""
        return (await self._get(key)).get("value", default)

    @twofold
    async def fetch(self, *key: Name) -> Any:
        """Returns the value, and raises MissingError if there is none."""
        result = await self._get(key)
        if "value" not in result:
            raise MissingError(f"there is nothing at {list(key)}")
        return result["value"]

    @twofold
    async def contains(self, *key: Name) -> bool:
        return bool(await self._read(reading("stat", key)))

    @twofold
    async def keys(self, *key: Name) -> list[str]:
        """Returns the names of an object's members, in order; none if the key is missing."""
        return list((await self._read(reading("keys", key))).get("value", ()))

    @twofold
    async def stat(self, *key: Name) -> Stat | None:
        """Returns the metadata, without renewing an idle node."""
        found = (await self._read(reading("stat", key))).get("value")
        return None if found is None else _stat(found)

    @twofold
    async def entry(self, *key: Name) -> Entry | None:
        found = (await self._read(reading("entry", key))).get("value")
        return None if found is None else Entry(found["value"], _stat(found))

    @twofold
    async def slice(self, *key: Name, start: int = 0, stop: int | None = None) -> list[Any]:
        """Returns what list[start:stop] would, and reads no other items."""
        bounds = {"from": start, "to": stop}
        return list((await self._read({**reading("slice", key), **bounds})).get("value", ()))

    @twofold
    async def find(
        self,
        *key: Name,
        where: Where | Iterable[Where] = (),
        sort: str | Field | None = None,
        reverse: bool = False,
        prefix: str | None = None,
        after: str | None = None,
        before: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        fields: Iterable[str | Field] = (),
    ) -> Page:
        """Selects the members or items that pass all tests. Pass a page's next as the cursor."""
        bounds = {"prefix": prefix, "after": after, "before": before, "cursor": cursor}
        find = selection(where, sort, fields, reverse=reverse, limit=limit, **bounds)
        page = (await self._read({**reading("find", key), **find}))["value"]
        return Page([Member(each["name"], each["value"]) for each in page["members"]], page["next"])

    @twofold
    async def count(
        self, *key: Name, where: Where | Iterable[Where] = (), prefix: str | None = None
    ) -> int:
        """Returns the number of members or items that pass all tests."""
        find = selection(where, prefix=prefix)
        return int((await self._read({**reading("count", key), **find}))["value"])

    @twofold
    async def delete_all(
        self,
        *key: Name,
        where: Where | Iterable[Where],
        sort: str | Field | None = None,
        reverse: bool = False,
        prefix: str | None = None,
        limit: int | None = None,
    ) -> int:
        """Deletes what find would select, in one commit, and returns the number."""
        find = selection(where, sort, reverse=reverse, prefix=prefix, limit=limit)
        return int((await self._change(writing("delete-all", key, **find)))["value"])

    @twofold
    async def set(
        self, *key: Name, value: object, ttl: Duration | None = None, idle: Duration | None = None
    ) -> None:
        """Replaces the value, and sets its lifetime anew."""
        await self._write(writing("put", key, value=value, **durations(ttl=ttl, idle=idle)))

    @twofold
    async def set_reference(
        self,
        *key: Name,
        target: Sequence[Name],
        ttl: Duration | None = None,
        idle: Duration | None = None,
    ) -> None:
        """Stores a reference to the key with these names, which queries follow."""
        lifetime = durations(ttl=ttl, idle=idle)
        await self._write(writing("reference", key, target=other_key(target), **lifetime))

    @twofold
    async def merge(
        self, *key: Name, value: object, ttl: Duration | None = None, idle: Duration | None = None
    ) -> None:
        """Applies a JSON Merge Patch, in which None deletes a member."""
        await self._write(writing("merge", key, value=value, **durations(ttl=ttl, idle=idle)))

    @twofold
    async def append(
        self, *key: Name, value: object, ttl: Duration | None = None, idle: Duration | None = None
    ) -> None:
        """Adds one item at the end of a list. A missing key becomes a list."""
        await self._write(writing("append", key, values=[value], **durations(ttl=ttl, idle=idle)))

    @twofold
    async def extend(
        self,
        *key: Name,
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
        self, *key: Name, value: object, ttl: Duration | None = None, idle: Duration | None = None
    ) -> None:
        """Adds one item at the front of a list."""
        await self._write(writing("prepend", key, values=[value], **durations(ttl=ttl, idle=idle)))

    @twofold
    async def remove(self, *key: Name, value: object) -> bool:
        """Removes a list's first item that is written like this one; returns whether one was."""
        return bool((await self._change(writing("remove", key, value=value)))["value"])

    @twofold
    async def pop(self, *key: Name, default: Any = None) -> Any:
        """Takes a list's last item, or returns the default if it is empty or missing."""
        return (await self._change(writing("pop", key))).get("value", default)

    @twofold
    async def shift(self, *key: Name, default: Any = None) -> Any:
        """Takes a list's first item, or returns the default if it is empty or missing."""
        return (await self._change(writing("shift", key))).get("value", default)

    @twofold
    async def trim(self, *key: Name, keep: int) -> int:
        """Keeps only a list's last items, and returns the number that it has dropped."""
        return int((await self._change(writing("trim", key, count=keep)))["value"])

    @twofold
    async def move(self, *key: Name, to: Sequence[Name], replace: bool = False) -> None:
        """Moves a node with all beneath it. Without replace, the target must be missing."""
        await self._write(writing("move", key, target=other_key(to), replace=replace))

    @twofold
    async def copy(self, *key: Name, to: Sequence[Name], replace: bool = False) -> None:
        """Copies a node with all beneath it. Without replace, the target must be missing."""
        await self._write(writing("copy", key, target=other_key(to), replace=replace))

    @twofold
    async def delete(self, *key: Name) -> bool:
        """Deletes a node with all beneath it, and returns whether there was one."""
        return bool((await self._change(writing("delete", key)))["value"])

    @twofold
    async def increment(
        self, *key: Name, by: int = 1, ttl: Duration | None = None, idle: Duration | None = None
    ) -> int:
        """Adds to an integer, which is 0 if missing, and returns the sum."""
        operation = writing("increment", key, value=by, **durations(ttl=ttl, idle=idle))
        return int((await self._change(operation))["value"])

    @twofold
    async def expire(
        self, *key: Name, ttl: Duration | None = None, idle: Duration | None = None
    ) -> bool:
        """Gives a node another lifetime, counted from now, and returns whether there is one."""
        if ttl is None and idle is None:
            raise InvalidError("expire needs ttl or idle; persist makes a node sticky")
        return bool(
            (await self._change(writing("expire", key, **durations(ttl=ttl, idle=idle))))["value"]
        )

    @twofold
    async def persist(self, *key: Name) -> bool:
        """Makes a node sticky, and returns whether there is one."""
        return bool((await self._change(writing("expire", key)))["value"])
