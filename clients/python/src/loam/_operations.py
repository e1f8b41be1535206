"""The writes that a client and a transaction share, as operations of /v1/txn."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from ._errors import InvalidError
from ._find import Field, Where, selection
from ._reads import Operation, Reads, Result
from ._twofold import twofold
from ._values import (
    Duration,
    Name,
    below_root,
    durations,
    other_key,
)


def writing(op: str, key: Sequence[Name], **fields: object) -> Operation:
    return {"op": op, "key": below_root(key), **fields}


class Operations(Reads):
    """ttl and idle give a lifetime to what a write creates."""

    @abstractmethod
    async def _change(self, operation: Operation) -> Result:
        """Runs a write whose result is wanted."""

    @abstractmethod
    async def _write(self, operation: Operation) -> None: ...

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
