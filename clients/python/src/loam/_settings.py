"""Finds the server and its token: in the arguments, else the environment, else the config file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlsplit

from ._config import read_config
from ._errors import InvalidError

_DEFAULT_URL = "http://127.0.0.1:7373"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    authority: str
    """The value of the Host header."""
    prefix: str
    url: str


@dataclass(frozen=True)
class Settings:
    addresses: Sequence[Address]
    token: str | None = field(default=None, repr=False)
    ca_file: str | os.PathLike[str] | None = None


def parse_addresses(urls: str | Sequence[str]) -> list[Address]:
    addresses = [_address(url) for url in (urls.split(",") if isinstance(urls, str) else urls)]
    if not addresses:
        raise InvalidError(f"no server is named; give a URL such as {_DEFAULT_URL}")
    return addresses


def discover(
    urls: str | Sequence[str] | None, token: str | None, ca_file: str | os.PathLike[str] | None
) -> Settings:
    directory = _xdg("CONFIG", ".config")
    config = read_config(directory / "config") if directory else {}
    if urls is None:
        urls = _variable("LOAM_SERVER")
    if urls is None:
        # As for loam, a store in the environment beats a server in the file.
        urls = _DEFAULT_URL if _variable("LOAM_STORE") else config.get("server", _DEFAULT_URL)
    addresses = parse_addresses(urls)
    if "server" in config and parse_addresses(config["server"]) != addresses:
        # What the file gives for one server is never sent to another.
        config = {name: value for name, value in config.items() if name == "store"}
    token = token if token is not None else _find_token(config, addresses)
    if token is not None and not all(" " < character <= "~" for character in token):
        raise InvalidError("the token holds a space or a character that no token has")
    return Settings(addresses, token, ca_file or _variable("LOAM_CA_FILE") or config.get("ca-file"))


def _address(text: str) -> Address:
    url = text.strip() if "://" in text else "http://" + text.strip()
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        authority = parts.netloc if parts.netloc.isascii() else parts.netloc.encode("idna").decode()
    except ValueError as error:
        raise InvalidError(f"a server's URL is malformed ({error})") from None
    if parts.username is not None or parts.query:
        raise InvalidError("a server's URL takes no user or query; give the token apart")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InvalidError(f"{text!r} is not a server's URL, such as {_DEFAULT_URL}")
    prefix = quote(parts.path.rstrip("/"), safe="/%")
    return Address(parts.scheme, parts.hostname, port, authority, prefix, url.rstrip("/"))


def _find_token(config: dict[str, str], addresses: Sequence[Address]) -> str | None:
    if token := os.environ.get("LOAM_TOKEN"):
        return token
    if file := _variable("LOAM_TOKEN_FILE") or config.get("token-file"):
        return _read(Path(file)).strip()
    if "token" in config:
        return config["token"]
    if any(address.host not in _LOOPBACK for address in addresses):
        return None  # The local store's token stays on this machine.
    store = _variable("LOAM_STORE") or config.get("store") or _xdg("DATA", ".local/share")
    if store is None:
        return None
    own = Path(store, "token")
    return _read(own).strip() if own.exists() else None


def _variable(name: str) -> str | None:
    value = os.environ.get(name)
    if value == "":
        raise InvalidError(f"{name} is empty; set it, or unset it")
    return value


def _xdg(kind: str, in_home: str) -> Path | None:
    given = os.environ.get(f"XDG_{kind}_HOME", "")
    try:
        return (Path(given) if given.startswith("/") else Path.home() / in_home) / "loam"
    except RuntimeError:
        return None  # A uid that the password file lacks has no home unless HOME is set.


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InvalidError(f"cannot read {file}: {error}") from None
