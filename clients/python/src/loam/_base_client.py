"""The logic of both clients."""

import contextlib
import copy
import math
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from typing import Any, ClassVar, TypeVar

from ._errors import ConditionFailedError, ConflictError, MissingError, TimedOutError
from ._find import Field, Where, selection
from ._history import History
from ._operations import Operations, writing
from ._policies import Policies
from ._queues import Queues
from ._reads import Operation, Result, reading
from ._reports import Reports
from ._reservation import Reservation
from ._runtime import Runtime
from ._settings import discover
from ._steps import Steps
from ._tokens import Tokens
from ._topics import Topics
from ._transaction import Abort, BaseTransaction, open_transactions, refuse_inside_transaction
from ._transport import Effect, Request, Transport
from ._twofold import twofold
from ._values import (
    Duration,
    Key,
    Name,
    checked,
    durations,
    encode,
    exact_number,
    seconds,
    target,
    url_path,
)
from ._watch import BaseWatch

Tx = TypeVar("Tx", bound=BaseTransaction)

_MAX_PATH_BYTES = 2000


def _plain_target(key: Sequence[Name]) -> str | None:
    """Returns the key's own URL, which is quicker than /v1/txn, if no proxy would spoil it.

    One may refuse a long path, merge slashes, or resolve dots that it has unescaped.
    """
    path = url_path(key)
    is_plain = len(path) <= _MAX_PATH_BYTES and "//" not in path and "/%2E" not in path
    return "/v1/tree" + path if is_plain else None


class BaseClient(Operations, History, Policies, Topics, Steps, Queues, Reports, Tokens):
    _runtime: ClassVar[Runtime]

    def __init__(
        self,
        url: str | Sequence[str] | None = None,
        token: str | None = None,
        *,
        ca_file: str | os.PathLike[str] | None = None,
        timeout: Duration = 10,
        parse_float: Callable[[str], Any] = exact_number,
    ) -> None:
        """With no arguments it finds the server and its token as loam does.

        Else it takes the local server on its default port, with the token in the store's
        directory. Given several URLs it fails over. timeout bounds how long a call waits and
        retries. parse_float makes the numbers that have a fraction or an exponent, as for
        json.loads.
        """
        settings = discover(url, token, ca_file)
        self._transport = Transport(self._runtime, settings, timeout, parse_float)

    @twofold
    async def get_stale(self, *key: Name, default: Any = None) -> Any:
        """Returns the value in one cluster node's own copy, which may be behind.

        It needs no majority. A single server is never behind.
        """
        return (await self._get_at(target("/v1/tree", key, stale=True))).get("value", default)

    @twofold
    async def set_if_revision(
        self,
        *key: Name,
        revision: int,
        value: object,
        ttl: Duration | None = None,
        idle: Duration | None = None,
    ) -> bool:
        """Sets the value only if the node is at this revision, and returns whether it was."""
        put = writing("put", key, value=value, **durations(ttl=ttl, idle=idle))
        return await self._write_if(revision, put)

    @twofold
    async def set_if_absent(
        self, *key: Name, value: object, ttl: Duration | None = None, idle: Duration | None = None
    ) -> bool:
        """Sets the value only if the key is missing, and returns whether it was."""
        put = writing("put", key, value=value, **durations(ttl=ttl, idle=idle))
        return await self._write_if(0, put)

    @twofold
    async def wait_for(
        self,
        *key: Name,
        until: Callable[[Any], object] | None = None,
        timeout: Duration | None = None,
    ) -> Any:
        """Returns the value once the key exists and until accepts it, or raises TimedOutError.

        It is woken by each change, and may miss a value that lasts only a moment.
        """
        accepts = self._runtime.adopt(until or (lambda value: True))
        deadline = time.monotonic() + (math.inf if timeout is None else seconds(timeout))
        watch = BaseWatch(self._transport, target("/v1/watch", key), None)
        try:
            await watch._begin()
            while True:
                found = await self._get(key)
                if found and await accepts(found["value"]):
                    return found["value"]
                if time.monotonic() >= deadline or not await watch._poll(
                    deadline - time.monotonic()
                ):
                    raise TimedOutError(f"{list(key)} did not get the awaited value in time")
                # One reading covers all the commits that have arrived.
                while time.monotonic() < deadline and await watch._poll(0):
                    pass
        finally:
            watch._close()

    @twofold
    async def query(self, *words: str) -> str:
        """Runs words of loam's query language, and returns what loam would print."""
        request = Request("POST", "/v1/query", Effect.WRITE, encode(checked(words)))
        return (await self._transport.send(request)).body.decode(errors="surrogateescape")

    @twofold
    async def explain(
        self,
        *key: Name,
        where: Where | Iterable[Where] = (),
        sort: str | Field | None = None,
        reverse: bool = False,
        prefix: str | None = None,
    ) -> str:
        """Says how a find would reach its matches, in a line that starts with index or scan."""
        find = selection(where, sort, reverse=reverse, prefix=prefix)
        asked = target("/v1/tree", key, find=True, explain=True, **find)
        return str((await self._transport.call("GET", asked, Effect.READ))["explain"])

    async def _apply(
        self,
        kind: type[BaseTransaction],
        key: tuple[Name, ...],
        func: Callable[[Any], object],
        default: Any,
        lifetime: dict[str, str],
    ) -> Any:
        change = self._runtime.adopt(func)

        async def replace(tx: BaseTransaction) -> Any:
            # A run that loses the race may have changed the default in place.
            value = await change((await tx._get(key)).get("value", copy.deepcopy(default)))
            await tx._write(writing("put", key, value=value, **lifetime))
            return value

        return await self._update(kind, replace)

    async def _update(self, kind: type[Tx], body: Callable[[Tx], Awaitable[Any]]) -> Any:
        needed: set[Key] = set()
        reservation = Reservation(self._transport)
        try:
            while True:
                result = None
                tx = kind(self._transport, reservation)
                try:
                    async with self._running(tx):
                        result = await body(tx)
                except ConflictError:
                    needed |= tx._keys
                    await reservation.await_next_run(needed)
                else:
                    return result
        finally:
            await reservation.close()

    @contextlib.asynccontextmanager
    async def _transaction(self, kind: type[Tx]) -> AsyncIterator[Tx]:
        async with self._running(kind(self._transport)) as tx:
            yield tx

    @contextlib.asynccontextmanager
    async def _running(self, tx: Tx) -> AsyncIterator[Tx]:
        refuse_inside_transaction(self._transport)
        outer = open_transactions.set((*open_transactions.get(), (self._transport, tx)))
        try:
            yield tx
            await tx._commit()
        except Abort as abort:
            if abort.transaction is not tx:
                raise
        finally:
            tx._discard()
            open_transactions.reset(outer)

    async def _get(self, key: tuple[Name, ...]) -> Result:
        where = _plain_target(key)
        return await (self._get_at(where) if where else self._read(reading("get", key)))

    async def _get_at(self, where: str) -> Result:
        try:
            reply = await self._transport.send(Request("GET", where, Effect.READ))
        except MissingError:
            return {}
        return {"value": self._transport.json(reply)}

    async def _read(self, operation: Operation) -> Result:
        return await self._run(Effect.READ, {"operations": [operation]})

    async def _change(self, operation: Operation) -> Result:
        return await self._run(Effect.WRITE, {"operations": [operation]})

    async def _write(self, operation: Operation) -> None:
        is_plain_put = operation["op"] == "put" and len(operation) == 3
        if is_plain_put and (where := _plain_target(operation["key"])):
            refuse_inside_transaction(self._transport)
            request = Request("PUT", where, Effect.WRITE, encode(operation["value"]))
            await self._transport.send(request)
        else:
            await self._change(operation)

    async def _write_if(self, revision: int, operation: Operation) -> bool:
        condition = {"key": operation["key"], "revision": revision}
        try:
            await self._run(Effect.WRITE, {"conditions": [condition], "operations": [operation]})
        except ConditionFailedError:
            return False
        return True

    async def _run(self, effect: Effect, body: dict[str, Any]) -> Result:
        if effect is Effect.WRITE:
            refuse_inside_transaction(self._transport)
        result: Result = (await self._transport.call("POST", "/v1/txn", effect, body))["results"][0]
        return result
