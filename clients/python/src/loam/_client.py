"""The blocking client: the calls whose types differ from those of AsyncClient."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from ._base_client import BaseClient
from ._history import Past
from ._scope import Scope
from ._threads import Threads
from ._topics import topic_target
from ._transaction import Transaction
from ._twofold import Blocking, finish
from ._values import Duration, Name, When, durations, target
from ._watch import Watch

T = TypeVar("T")


class Client(BaseClient, Blocking):
    """A store behind its server. It is thread-safe, and connects when it is first used.

    It can be pickled, with its token, and used after a fork.
    """

    _runtime = Threads()

    def apply(
        self,
        *key: Name,
        func: Callable[[Any], T],
        default: Any = None,
        ttl: Duration | None = None,
        idle: Duration | None = None,
    ) -> T:
        """Replaces the value with what the function makes of it, atomically, and returns that.

        The function gets the default for a missing key, and runs again if the value has changed.
        """
        lifetime = durations(ttl=ttl, idle=idle)
        return cast(T, finish(self._apply(Transaction, key, func, default, lifetime)))

    def transaction(self) -> Scope[Transaction]:
        """Runs the body once and commits its writes, or raises ConflictError.

        An exception discards the writes.
        """
        return Scope(lambda: self._transaction(Transaction))

    def update(self, body: Callable[[Transaction], T]) -> T:
        """Runs the body in a transaction, again after each conflict, and returns its result.

        After two conflicts it waits its turn, and other updates give way to it. After tx.abort()
        the result is None.
        """
        return cast(T, finish(self._update(Transaction, self._runtime.adopt(body))))

    def at(self, when: When) -> Past:
        """Returns the tree as it was at a revision, a time, or a time ago."""
        return Past(self._transport, when)

    def watch(self, *key: Name, after: int | None = None, snapshot: bool = False) -> Watch:
        """Follows the commits at or beneath a key, from now on or after a revision.

        With snapshot, the first event holds the value that the later ones change.
        """
        return Watch(self._transport, target("/v1/watch", key), after, snapshot)

    def listen(self, *topic: Name, after: int | None = None) -> Watch:
        """Follows the messages from now on, or after a revision. Each is a change's value."""
        return Watch(self._transport, topic_target(topic), after)

    def close(self) -> None:
        """Closes the idle connections. Watches are closed on their own."""
        self._transport.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()
