"""The client of a server or a cluster."""

import contextlib
import copy
import os
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from ._eager import eager, scope
from ._errors import ConditionFailedError, ConflictError, InvalidError, MissingError
from ._operations import Operation, Operations, Result, writing
from ._reservation import Reservation
from ._settings import discover
from ._steps import Steps
from ._topics import Topics
from ._transaction import Abort, Transaction
from ._transport import Effect, Request, Transport
from ._values import Duration, Key, checked, durations, encode, exact_number, url_path
from ._watch import Watch

T = TypeVar("T")

# A forked child inherits this, and is in none of its parent's transactions.
_in_transaction: ContextVar[tuple[tuple["Client", int], ...]] = ContextVar(
    "loam_in_transaction", default=()
)


class Client(Operations, Topics, Steps):
    """A store behind its server. It is thread-safe, and connects when it is first used.

    With no arguments it finds the server and its token as loam does, and else takes the local
    server on its default port with the token in the store's directory. Given several URLs it
    fails over. timeout bounds how long a call waits and retries. parse_float makes the numbers
    that have a fraction or an exponent, as for json.loads.
    """

    def __init__(
        self,
        url: str | Sequence[str] | None = None,
        token: str | None = None,
        *,
        ca_file: str | os.PathLike[str] | None = None,
        timeout: Duration = 10,
        parse_float: Callable[[str], Any] = exact_number,
    ) -> None:
        self._transport = Transport(discover(url, token, ca_file), timeout, parse_float)

    def get_stale(self, *key: str, default: Any = None) -> Any:
        """Returns the value in one cluster node's own copy, which may be behind.

        It needs no majority. A single server is never behind.
        """
        try:
            return self._transport.call("GET", f"/v1/tree{url_path(key)}?stale", Effect.READ)
        except MissingError:
            return default

    def set_if_revision(
        self,
        *key: str,
        revision: int,
        value: object,
        ttl: Duration | None = None,
        idle: Duration | None = None,
    ) -> bool:
        """Sets the value only if the node is at this revision, and returns whether it was."""
        operation = writing("put", key, value=value, **durations(ttl=ttl, idle=idle))
        try:
            self._run(operation, Effect.WRITE, [{"key": checked(key), "revision": revision}])
        except ConditionFailedError:
            return False
        return True

    def set_if_absent(
        self, *key: str, value: object, ttl: Duration | None = None, idle: Duration | None = None
    ) -> bool:
        """Sets the value only if the key is missing, and returns whether it was."""
        return self.set_if_revision(*key, revision=0, value=value, ttl=ttl, idle=idle)

    def apply(
        self,
        *key: str,
        func: Callable[[Any], T],
        default: Any = None,
        ttl: Duration | None = None,
        idle: Duration | None = None,
    ) -> T:
        """Replaces the value with what the function makes of it, atomically, and returns that.

        The function gets the default for a missing key, and runs again if the value has changed.
        """
        func = eager(func)

        def replace(tx: Transaction) -> T:
            # A run that loses the race may have changed the default in place.
            value = func(tx.get(*key, default=copy.deepcopy(default)))
            tx.set(*key, value=value, ttl=ttl, idle=idle)
            return value

        return self.update(replace)

    @scope
    def transaction(self) -> Iterator[Transaction]:
        """Runs the body once and commits its writes, or raises ConflictError.

        An exception discards the writes.
        """
        with self._running(Transaction(self._transport)) as tx:
            yield tx

    @contextlib.contextmanager
    def _running(self, tx: Transaction) -> Iterator[Transaction]:
        self._refuse_inside_transaction()
        outer = _in_transaction.set((*_in_transaction.get(), (self, os.getpid())))
        try:
            yield tx
            tx._commit()
        except Abort as abort:
            if abort.transaction is not tx:
                raise
        finally:
            tx._discard()
            _in_transaction.reset(outer)

    def update(self, body: Callable[[Transaction], T]) -> T:
        """Runs the body in a transaction, again after each conflict, and returns its result.

        After two conflicts it waits its turn, and other updates give way to it. After tx.abort()
        the result is None.
        """
        body = eager(body)
        needed: set[Key] = set()
        with contextlib.closing(Reservation(self._transport)) as reservation:
            while True:
                result: Any = None
                tx = Transaction(self._transport, reservation)
                try:
                    with self._running(tx):
                        result = body(tx)
                except ConflictError:
                    needed |= tx._keys
                    reservation.await_next_run(needed)
                else:
                    return cast(T, result)

    def watch(self, *key: str, after: int | None = None) -> Watch:
        """Follows the commits at or beneath a key, from now on or after a revision."""
        return Watch(self._transport, "/v1/watch" + url_path(key), after)

    def query(self, *words: str) -> str:
        """Runs words of loam's query language, and returns what loam would print."""
        request = Request("POST", "/v1/query", Effect.WRITE, encode(checked(words)))
        return self._transport.send(request).body.decode(errors="surrogateescape")

    def policy(self, *key: str) -> dict[str, Any]:
        """Returns the fields of the key's own policy."""
        return dict(self._transport.call("GET", f"/v1/tree{url_path(key)}?policy", Effect.READ))

    def set_policy(
        self,
        *key: str,
        ttl: Duration | None = None,
        idle: Duration | None = None,
        jitter: float | None = None,
        fade: bool | None = None,
        capacity: int | None = None,
    ) -> None:
        """Replaces the policy for the key's new members. With no field, it removes the policy."""
        given = {"jitter": jitter, "fade": fade, "capacity": capacity}
        fields = {name: value for name, value in given.items() if value is not None}
        policy = {**fields, **durations(ttl=ttl, idle=idle)}
        self._transport.call("PUT", f"/v1/tree{url_path(key)}?policy", Effect.WRITE, policy)

    def close(self) -> None:
        """Closes the idle connections. Watches are closed on their own."""
        self._transport.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _read(self, operation: Operation) -> Result:
        return self._run(operation, Effect.READ, [])

    def _change(self, operation: Operation) -> Result:
        return self._run(operation, Effect.WRITE, [])

    def _write(self, operation: Operation) -> None:
        self._change(operation)

    def _run(self, operation: Operation, effect: Effect, conditions: list[object]) -> Result:
        if effect == Effect.WRITE:
            self._refuse_inside_transaction()
        body = {"conditions": conditions, "operations": [operation]}
        return dict(self._transport.call("POST", "/v1/txn", effect, body)["results"][0])

    def _refuse_inside_transaction(self) -> None:
        if (self, os.getpid()) in _in_transaction.get():
            raise InvalidError(
                "inside a transaction's body, use the transaction and not the client"
            )
