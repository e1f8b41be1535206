"""Finding among an object's members or a list's items, with tests that are built from parts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn, TypeAlias

from ._errors import InvalidError
from ._values import Name, checked, encode, time_text

Operand: TypeAlias = str | int | float | Decimal | bool | datetime | None

_SPECIAL = re.compile(r"[\\.,:=!<>~ ]")
_ESCAPE_OR_SIGN = re.compile(r"(\\.)|[\\,=!<>~ ]", re.DOTALL)


@dataclass(frozen=True)
class Where:
    """A test of each member. Make it from a Field."""

    _text: str

    def __bool__(self) -> NoReturn:
        # Python would drop half of `a and b`, and of `1 < field < 5`.
        raise TypeError("a test is no bool; give several as a list, all of which must hold")


class Field:
    """A dotted path inside a member, such as "owner.city" or "tags.0".

    "." is the member's own value, and ":name", ":modified", ":expires" and ":bytes" are facts about
    it. Comparing it makes a test. The operand is only ever compared, so it may be a user's input.
    """

    def __init__(self, path: str) -> None:
        if not isinstance(path, str) or not path:
            raise InvalidError('a field is a str such as "owner.city", or "." for the own value')
        self._text = _ESCAPE_OR_SIGN.sub(lambda found: found[1] or "\\" + found[0], path)

    @staticmethod
    def of(*names: Name) -> "Field":
        """Returns the field that these names lead to, whatever characters they hold."""
        if "" in names:
            raise InvalidError("a field cannot go through an empty name")
        return Field(".".join(_SPECIAL.sub(r"\\\g<0>", name) for name in checked(names)) or ".")

    def __eq__(self, operand: Operand) -> Where:  # type: ignore[override]
        return self._compared("=", operand)

    def __ne__(self, operand: Operand) -> Where:  # type: ignore[override]
        return self._compared("!=", operand)

    def __lt__(self, operand: Operand) -> Where:
        return self._compared("<", operand)

    def __le__(self, operand: Operand) -> Where:
        return self._compared("<=", operand)

    def __gt__(self, operand: Operand) -> Where:
        return self._compared(">", operand)

    def __ge__(self, operand: Operand) -> Where:
        return self._compared(">=", operand)

    def matches(self, glob: str) -> Where:
        """Holds if the field, or any item of a list there, fits a pattern with *, ? and [a-z]."""
        return self._compared("~", glob)

    def present(self) -> Where:
        """Holds if the member has the field, even with None in it."""
        return Where(self._text)

    def absent(self) -> Where:
        return Where("!" + self._text)

    def __repr__(self) -> str:
        return f"Field({self._text!r})"

    def _compared(self, sign: str, operand: Operand) -> Where:
        text = _printed(operand)
        if sign in ("<", ">") and text.startswith("="):
            raise InvalidError(f"{sign} cannot take text that starts with =; use {sign}= instead")
        return Where(self._text + sign + text)


def _printed(operand: Operand) -> str:
    if isinstance(operand, str):
        return str.__str__(operand)
    if isinstance(operand, datetime):
        return time_text(operand)
    if operand is None or isinstance(operand, int | float | Decimal):
        return encode(operand).decode()
    raise InvalidError("a test compares with a str, a number, a bool, a datetime or None")


def field_text(field: str | Field) -> str:
    return (field if isinstance(field, Field) else Field(field))._text


def selection(
    where: Where | Iterable[Where],
    sort: str | Field | None = None,
    fields: Iterable[str | Field] = (),
    **more: object,
) -> dict[str, Any]:
    """Returns a find as the HTTP API spells it."""
    tests = [where] if isinstance(where, Where) else list(where)
    if isinstance(where, str) or not all(isinstance(test, Where) for test in tests):
        raise InvalidError('where takes tests such as Field("size") > 10, and no text')
    if isinstance(fields, str | Field):
        raise InvalidError("fields takes a list; for one, write [field]")
    given = {
        "where": [test._text for test in tests],
        "sort": None if sort is None else field_text(sort),
        "fields": [field_text(field) for field in fields],
        **more,
    }
    return {name: value for name, value in given.items() if value is not None}


class Member(NamedTuple):
    """An item's name is its index."""

    name: str
    value: Any


@dataclass(frozen=True)
class Page:
    """The members that a find has selected, in order. Iterating gives them."""

    members: list[Member]
    next: str | None
    """The cursor of the next page, if the limit has left matches out."""

    def __iter__(self) -> Iterator[Member]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)
