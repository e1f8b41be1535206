"""Reads the config file by the rules of loam's own ConfigLine.java.

A path that is misread names another store, so whatever could be read in two ways is refused. No
refusal shows the line, since it may hold a token.
"""

import os
import re
import unicodedata
from pathlib import Path

from ._errors import InvalidError

_NAMES = ("store", "server", "token", "token-file", "ca-file")
_BLANKS = " \t"
_COMMENT = r"(?:#|;|//).*"
_BLANK_OR_COMMENT = re.compile(rf"[ \t]*(?:{_COMMENT})?")
_TRAILING_COMMENT = re.compile(rf"(?:^|[ \t]+){_COMMENT}")
_NAME_PREFIX = re.compile(r"^(?:export[ \t]+)?(?:loam-)?")
_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\})(?=/|$)")
_UNEXPANDED = re.compile(r"^~|[$`]")
_STRAY = re.compile(r"""^[=>\u2018\u2019\u201c\u201d\u201e]|\\|["';,\u2019\u201d]$""")
_INVISIBLE = ("Cc", "Cf", "Zs", "Zl", "Zp")


def read_config(file: Path) -> dict[str, str]:
    """Returns the settings by their names, of which a missing file has none."""
    try:
        text = file.read_text(encoding="utf-8", errors="replace") if file.exists() else ""
    except OSError as error:
        raise InvalidError(f"cannot read {file}: {error}") from None
    config = {}
    for number, line in enumerate(text.replace("\ufeff", "").split("\n"), 1):
        if not _BLANK_OR_COMMENT.fullmatch(line):
            try:
                name, value = _setting(line, file.parent)
            except InvalidError as refusal:
                raise InvalidError(f"{file}, line {number}: {refusal}") from None
            config[name] = value
    return config


def _setting(line: str, directory: Path) -> tuple[str, str]:
    name, _, rest = (part.strip(_BLANKS) for part in line.partition("="))
    name = _NAME_PREFIX.sub("", name.lower().replace("_", "-"))
    quote = rest[0] if rest.startswith(("'", '"')) else ""
    if quote:
        value, closing, comment = rest[1:].partition(quote)
        if not closing or not _BLANK_OR_COMMENT.fullmatch(comment):
            raise InvalidError("put one pair of quotes around the whole value")
    else:
        value = _TRAILING_COMMENT.sub("", rest)
        comment = rest[len(value) :]
    if name not in _NAMES or not value:
        raise InvalidError(f"write NAME = VALUE, with one of {', '.join(_NAMES)}")
    if "\ufffd" in value:
        raise InvalidError("the value is not UTF-8; save the file as that")
    return name, value if name in ("server", "token") else _path(value, quote, comment, directory)


def _path(value: str, quote: str, comment: str, directory: Path) -> str:
    home = _HOME.match(value)
    rest = value[home.end() :] if home else value
    if quote != "'" and _UNEXPANDED.search(rest):
        raise InvalidError(
            "only ~ or $HOME at the start is expanded; write the path out, or in single quotes"
        )
    is_invisible = any(unicodedata.category(c) in _INVISIBLE for c in value.replace(" ", ""))
    if not quote and (is_invisible or _STRAY.search(value)):
        raise InvalidError(
            "the path has a stray or invisible character; remove it, or put the path in quotes"
        )
    path = f"{Path.home()}{rest}" if home else str(directory / value)
    # Path.exists would raise for a comment that is too long to be a name.
    if not quote and comment and os.path.exists(path + comment):  # noqa: PTH110
        raise InvalidError(
            "a file has the comment in its name; put the path that is meant in quotes"
        )
    return path
