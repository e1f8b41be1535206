"""Values, keys and durations as the HTTP API spells them."""

import base64
import binascii
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any, TypeAlias
from urllib.parse import quote

from ._errors import InvalidError, LimitError

Duration: TypeAlias = timedelta | float | str
"""A timedelta, a number of seconds, or text such as "1h30m"."""

When: TypeAlias = int | datetime | timedelta | str
"""A revision, a time, a time ago, or text as loam takes it."""

Name: TypeAlias = str | int
"""An int stands for its digits, as a list's index does."""

Key: TypeAlias = tuple[str, ...]

_BYTES_NAME = re.compile(r"\$+bytes")
_UNRESERVED = re.compile(r"[A-Za-z0-9_-]*")
_DURATION_PART = re.compile(r"([0-9]+)(ms|s|m|h|d)")
_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_MAX_REQUEST_BYTES = 32 << 20
# The server knows the exact limit. This one only ends the walk over a value that holds itself.
_MAX_DEPTH = 300
_PAST_NUMBERS = 10**1000
_NOT_UNICODE = "the text is not Unicode: it holds half of a surrogate pair"


def exact_number(text: str) -> float | Decimal:
    """Returns a float if that is written with the same digits, and else a Decimal."""
    number = float(text)
    return number if repr(number) == text else Decimal(text)


def decoder(parse_float: Callable[[str], Any]) -> Callable[[bytes], Any]:
    plain = json.JSONDecoder(parse_float=parse_float)
    with_bytes = json.JSONDecoder(parse_float=parse_float, object_hook=_resolve_bytes)

    def decode(content: bytes) -> Any:
        text = content.decode()
        chosen = with_bytes if '$bytes"' in text else plain
        # The server sends no white space, and looking for it takes as long as a small value does.
        value, end = chosen.raw_decode(text)
        return value if end == len(text) else chosen.decode(text)

    return decode


def encode(value: object) -> bytes:
    try:
        text = _spell(value, 0).encode()
    except UnicodeEncodeError:
        raise InvalidError(_NOT_UNICODE) from None
    if len(text) > _MAX_REQUEST_BYTES:
        raise LimitError("the data is past the limit of 32 MiB for one request or commit")
    return text


class _Names(tuple[str, ...]):
    """A checked key. It is sent as a list, while a tuple in a value would not come back as one."""


class Frozen:
    """A value as it was when it was given, whatever its owner does to it afterwards."""

    def __init__(self, value: object) -> None:
        self.text = encode(value).decode()


def with_lists_for_tuples(value: object, depth: int = 0) -> object:
    """Prepares a step's result, which even its first caller gets in the stored form."""
    _check_depth(depth)
    if isinstance(value, dict):
        return {name: with_lists_for_tuples(member, depth + 1) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return [with_lists_for_tuples(item, depth + 1) for item in value]
    return value


def _check_depth(depth: int) -> None:
    if depth > _MAX_DEPTH:
        raise LimitError("the depth of a key and its value is past the limit of 256 levels")


def _spell(value: object, depth: int) -> str:
    if isinstance(value, str):
        return encode_basestring(value)
    _check_depth(depth)
    if isinstance(value, list | _Names):
        return f"[{','.join([_spell(item, depth + 1) for item in value])}]"
    if isinstance(value, dict | Mapping):
        if not isinstance(value, dict) and len(set(value)) != len(value.items()):
            raise InvalidError("a name stands twice in the mapping; give each a list of its values")
        members = [
            f"{encode_basestring(_name(name))}:{_spell(member, depth + 1)}"
            for name, member in (_escape_bytes(value) if len(value) == 1 else value).items()
        ]
        return f"{{{','.join(members)}}}"
    return value.text if isinstance(value, Frozen) else _spell_scalar(value)


def _spell_scalar(value: object) -> str:
    if isinstance(value, tuple):
        raise InvalidError("a tuple would come back as a list; store list(value)")
    if isinstance(value, memoryview):
        if (value.format, value.ndim) != ("B", 1):
            raise InvalidError("this memoryview would come back as bytes; store value.tobytes()")
        value = value.tobytes()
    if isinstance(value, int) and not isinstance(value, bool):
        if abs(value) >= _PAST_NUMBERS:
            raise LimitError("a number is past the limit of 1,000 digits")
        return int.__repr__(value)
    if isinstance(value, bytes | bytearray):
        return f'{{"$bytes":"{base64.b64encode(value).decode()}"}}'
    if isinstance(value, float | Decimal) and not Decimal(value).is_finite():
        raise InvalidError(f"{value} is not a JSON number; store it as a string")
    if isinstance(value, Decimal):
        return str(value)
    if value is None or isinstance(value, bool | float):
        return json.dumps(value)
    raise InvalidError(f"cannot store a {type(value).__name__}; give JSON's types or bytes")


def _bytes_notation(members: Mapping[Any, Any]) -> tuple[str, bytes] | None:
    """Returns the name and content of an object that spells bytes, or is an escape of one."""
    if len(members) != 1:
        return None
    ((name, text),) = members.items()
    if not (isinstance(name, str) and isinstance(text, str) and _BYTES_NAME.fullmatch(name)):
        return None
    try:
        content = base64.b64decode(text.encode("ascii"))
    except (binascii.Error, UnicodeEncodeError):
        return None
    return (name, content) if base64.b64encode(content).decode() == text else None


def _escape_bytes(members: Mapping[Any, Any]) -> Mapping[Any, Any]:
    found = _bytes_notation(members)
    return members if found is None else {"$" + found[0]: members[found[0]]}


def _resolve_bytes(members: dict[str, Any]) -> Any:
    found = _bytes_notation(members)
    if found is None:
        return members
    name, content = found
    return content if name == "$bytes" else {name[1:]: members[name]}


def _name(name: object) -> str:
    if not isinstance(name, str):
        raise InvalidError(f"a name must be a str, not {type(name).__name__}")
    return name


def _key_name(name: Name) -> str:
    if isinstance(name, str):
        return name
    return f"{name:d}" if isinstance(name, int) and not isinstance(name, bool) else _name(name)


def checked(key: Sequence[Name]) -> Key:
    return _Names(map(_key_name, key))


def below_root(key: Sequence[Name]) -> Key:
    """Refuses an empty key, so that a slip such as delete(*[]) cannot cost the whole tree."""
    if not key:
        raise InvalidError("the key has no name; give at least one")
    return checked(key)


def other_key(key: Sequence[Name]) -> Key:
    """Checks a key that is given as one argument."""
    if isinstance(key, str):
        raise InvalidError("the target is a list of names; for one, write [name]")
    return below_root(key)


def url_path(key: Sequence[Name]) -> str:
    """The server lets only a read go through an empty name."""
    path = ""
    for name in key:
        is_plain = type(name) is str and name.isalnum() and name.isascii()
        path += f"/{name}" if is_plain else "/" + _escaped(_key_name(name))
    # The server passes over one slash at the end.
    return path + "/" if path.endswith("/") else path


def target(route: str, key: Sequence[Name], /, **parameters: object) -> str:
    """A parameter that is True is a switch, False or None is left out, and a list is repeated."""
    query = [
        name if value is True else f"{name}={_escaped(str(value))}"
        for name, given in parameters.items()
        for value in (given if isinstance(given, list) else [given])
        if value is not None and value is not False
    ]
    return route + url_path(key) + ("?" + "&".join(query) if query else "")


def _escaped(text: str) -> str:
    if _UNRESERVED.fullmatch(text):
        return text
    try:
        # A proxy would take a bare "." or ".." for a step along the path.
        return quote(text, safe="").replace(".", "%2E")
    except UnicodeEncodeError:
        raise InvalidError(_NOT_UNICODE) from None


def seconds(duration: Duration) -> float:
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    if not isinstance(duration, str):
        if not math.isfinite(duration):
            raise InvalidError(f"{duration} is not a duration")
        return duration
    if duration == "forever":
        return math.inf
    if not duration or _DURATION_PART.sub("", duration):
        raise InvalidError(f"{duration!r} is not a duration; write it as 500ms, 30s or 1h30m")
    return sum(int(n) * _UNIT_SECONDS[unit] for n, unit in _DURATION_PART.findall(duration))


def duration_text(duration: Duration) -> str:
    return duration if isinstance(duration, str) else f"{round(seconds(duration) * 1000)}ms"


def durations(**given: Duration | None) -> dict[str, str]:
    """Returns the durations that were given, as the fields of a request."""
    return {name: duration_text(value) for name, value in given.items() if value is not None}


def instant(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def optional_instant(text: str | None) -> datetime | None:
    return None if text is None else instant(text)


def optional_span(text: str | None) -> timedelta | None:
    return None if text is None else timedelta(seconds=seconds(text))


def time_text(time: datetime) -> str:
    """A time with no zone is local."""
    return time.astimezone(timezone.utc).isoformat("T", "milliseconds").replace("+00:00", "Z")


def when_text(when: When | None) -> str | None:
    if isinstance(when, datetime):
        return time_text(when)
    if isinstance(when, timedelta):
        return duration_text(when)
    return None if when is None else str(when)
