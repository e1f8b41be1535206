"""The client for Loam, one durable JSON tree for scripts and programs."""

from typing import TYPE_CHECKING

from ._client import Client
from ._errors import (
    BusyError,
    ConditionFailedError,
    ConflictError,
    DamagedError,
    DeniedError,
    DuplicateError,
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
from ._find import Field, Member, Page, Where
from ._history import AsyncPast, Past
from ._humus import Entity, Humus
from ._lease import Lease, current_lease
from ._queues import Backlog, FailedItem
from ._reads import Entry, Stat
from ._reports import Run, StepStatus
from ._tokens import Token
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
    "AsyncPast",
    "AsyncTransaction",
    "AsyncWatch",
    "Backlog",
    "BusyError",
    "Change",
    "Client",
    "ConditionFailedError",
    "ConflictError",
    "DamagedError",
    "DeniedError",
    "DuplicateError",
    "Duration",
    "Entity",
    "Entry",
    "Event",
    "FailedItem",
    "Field",
    "Humus",
    "InternalError",
    "InvalidError",
    "Lease",
    "LimitError",
    "LoamError",
    "LockLostError",
    "Member",
    "MissingError",
    "OutcomeUnknownError",
    "Page",
    "Past",
    "Run",
    "Stat",
    "StepStatus",
    "TimedOutError",
    "Token",
    "Transaction",
    "UnavailableError",
    "Watch",
    "Where",
    "WrongTypeError",
    "current_lease",
]
