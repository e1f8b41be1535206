"""The client for Loam, one durable JSON tree for scripts and programs."""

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
from ._transaction import Transaction
from ._values import Duration
from ._watch import Change, Event, Watch

__all__ = [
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
