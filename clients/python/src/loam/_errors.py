"""One exception for each kind of failure."""

import json


class LoamError(Exception):
    """A failure or a refusal. Only OutcomeUnknownError and InternalError may follow a change."""


class InvalidError(LoamError, ValueError):
    """The input is malformed."""


class NoRouteError(InvalidError):
    """The server lacks the route, which must not pass for a missing key."""


class WrongTypeError(LoamError):
    """The key holds a value that the operation does not fit."""


class LimitError(LoamError):
    """The input is past one of Loam's limits."""


class MissingError(LoamError, LookupError):
    """Something that had to exist does not."""


class ConditionFailedError(LoamError):
    """The condition of a conditional write does not hold."""


class ConflictError(LoamError):
    """What a transaction read has changed since."""


class DuplicateError(LoamError):
    """Two members would have the same value in a field that a policy makes unique."""


class DeniedError(LoamError):
    """The token is missing or wrong, or does not allow this."""


class BusyError(LoamError):
    """Somebody else holds the lock."""


class LockLostError(LoamError):
    """The caller no longer holds its lock."""


class TimedOutError(LoamError):
    """The time allowed ran out."""


class OutcomeUnknownError(LoamError):
    """The write may or may not have been committed."""


class DamagedError(LoamError):
    """A file of the store is damaged."""


class UnavailableError(LoamError):
    """No server can serve the request just now."""


class InternalError(LoamError):
    """The server has met a bug, and logged it. A write may or may not have been committed."""


_BY_KIND: dict[str, type[LoamError]] = {
    "invalid": InvalidError,
    "wrong_type": WrongTypeError,
    "limit": LimitError,
    "missing": MissingError,
    "condition_failed": ConditionFailedError,
    "conflict": ConflictError,
    "duplicate": DuplicateError,
    "denied": DeniedError,
    "busy": BusyError,
    "lock_lost": LockLostError,
    "timed_out": TimedOutError,
    "outcome_unknown": OutcomeUnknownError,
    "damaged": DamagedError,
    "unavailable": UnavailableError,
    "internal": InternalError,
}


def from_problem(status: int, body: bytes) -> LoamError:
    """Returns the error that a reply stands for, which may come from a proxy and not from Loam."""
    try:
        problem = json.loads(body)
        if problem["detail"] == "there is no such route":
            return NoRouteError("there is no such route; check the URL and the server's version")
        return _BY_KIND.get(problem["kind"], LoamError)(problem["detail"])
    except (ValueError, KeyError, TypeError):
        kind = OutcomeUnknownError if status >= 500 else LoamError
        return kind(f"HTTP {status} from something that is not a Loam server; check the URL")
