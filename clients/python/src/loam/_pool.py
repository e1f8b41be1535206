"""The idle connections of one process or event loop."""

import time
import weakref
from collections import defaultdict

from ._http import Connection
from ._runtime import Runtime

_MAX_REQUESTS_AT_ONCE = 64
_SURELY_OPEN_SECONDS = 0.05


class Pool:
    """Each list operation is atomic, so threads need no lock that a fork could catch held."""

    def __init__(self, runtime: Runtime, owner: object) -> None:
        self.owner = owner
        self.turn = runtime.limit(_MAX_REQUESTS_AT_ONCE)
        """Keeps a gather of thousands of calls from opening a connection for each."""
        self._idle: defaultdict[str, list[Connection]] = defaultdict(list)
        weakref.finalize(self, _close_all, self._idle)

    def take(self, url: str, *, for_write: bool) -> Connection | None:
        """A write sent to a server that has hung up would be in doubt, so a write always looks."""
        while (connection := _pop(self._idle[url])) is not None:
            if not for_write and time.monotonic() - connection.used_at < _SURELY_OPEN_SECONDS:
                return connection
            if connection.stream.is_quiet():
                return connection
            connection.stream.close()
        return None

    def give_back(self, url: str, connection: Connection) -> None:
        if connection.is_reusable:
            connection.used_at = time.monotonic()
            self._idle[url].append(connection)
        else:
            connection.stream.close()

    def close(self) -> None:
        _close_all(self._idle)


def _pop(connections: list[Connection]) -> Connection | None:
    try:
        return connections.pop()
    except IndexError:
        return None


def _close_all(idle: dict[str, list[Connection]]) -> None:
    for connections in list(idle.values()):
        while (connection := _pop(connections)) is not None:
            connection.stream.close()
