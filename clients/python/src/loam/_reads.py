"""The reads that a client, a transaction and the past share, as operations of /v1/txn."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeAlias

from ._errors import MissingError
from ._find import Field, Member, Page, Where, selection
from ._twofold import twofold
from ._values import (
    Name,
    checked,
    instant,
    optional_instant,
    optional_span,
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


class Reads(ABC):
    """A key is given as its names."""

    @abstractmethod
    async def _get(self, key: tuple[Name, ...]) -> Result: ...

    @abstractmethod
    async def _read(self, operation: Operation) -> Result: ...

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
