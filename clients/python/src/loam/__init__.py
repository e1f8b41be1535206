"""The client for Loam, one durable JSON tree for scripts and programs."""

from typing import TYPE_CHECKING

from ._client import Client
from ._errors import (
    BusyError,
    ConditionFailedError,
    ConflictError,
    DamagedError,
    DeniedError,
    InternalError,
    InvalidError,
    LimitError,
    LoamError,
    LockLostError,
    MissingError,
    OutcomeUnknownError,
    TimedOutError,
    UnavailableError,
    WrongTypeError,
)
from ._humus import Entity, Humus
from ._lease import Lease, current_lease
from ._operations import Entry, Stat
from ._transaction import AsyncTransaction, Transaction
from ._values import Duration
from ._watch import AsyncWatch, Change, Event, Watch

if TYPE_CHECKING:
    from ._async_client import AsyncClient
else:

    def __getattr__(name: str) -> object:
        # Importing asyncio would slow the start of every script.
        if name != "AsyncClient":
            raise AttributeError(f"module 'loam' has no attribute {name!r}")
        from ._async_client import AsyncClient

        return AsyncClient


__all__ = [
    "AsyncClient",
    "AsyncTransaction",
    "AsyncWatch",
    "BusyError",
    "Change",
    "Client",
    "ConditionFailedError",
    "ConflictError",
    "DamagedError",
    "DeniedError",
    "Duration",
    "Entity",
    "Entry",
    "Event",
    "Humus",
    "InternalError",
    "InvalidError",
    "Lease",
    "LimitError",
    "LoamError",
    "LockLostError",
    "MissingError",
    "OutcomeUnknownError",
    "Stat",
    "TimedOutError",
    "Transaction",
    "UnavailableError",
    "Watch",
    "WrongTypeError",
    "current_lease",
]
