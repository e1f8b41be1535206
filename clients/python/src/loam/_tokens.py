"""Creating, listing and revoking tokens, which needs a token for the whole tree."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ._errors import MissingError
from ._transport import Effect, Request, Transport
from ._twofold import twofold
from ._values import Duration, Key, Name, checked, durations, instant, optional_instant, target


@dataclass(frozen=True)
class Token:
    id: str
    """By this it is listed and revoked."""
    key: Key
    """The subtree that it opens."""
    name: str | None
    read_only: bool
    metrics_only: bool
    created: datetime
    expires: datetime | None
    secret: str | None = field(repr=False)
    """What a client presents. Only create_token gives it."""


def _token(fields: dict[str, Any]) -> Token:
    return Token(
        fields["id"],
        tuple(fields["key"]),
        fields.get("name") or None,
        fields["read_only"],
        fields.get("metrics_only", False),
        instant(fields["created"]),
        optional_instant(fields.get("expires")),
        fields.get("token"),
    )


class Tokens:
    _transport: Transport

    @twofold
    async def create_token(
        self,
        *key: Name,
        name: str | None = None,
        ttl: Duration | None = None,
        read_only: bool = False,
        metrics_only: bool = False,
    ) -> Token:
        """Creates a token for a subtree, or with no names for the whole tree."""
        body = {"key": checked(key), "read_only": read_only, "metrics_only": metrics_only}
        body |= {**durations(ttl=ttl), **({} if name is None else {"name": name})}
        # A lost reply leaves a token whose secret nobody has.
        return _token(await self._transport.call("POST", "/v1/tokens", Effect.REPEATABLE, body))

    @twofold
    async def tokens(self, *key: Name) -> list[Token]:
        """Returns the tokens at or beneath a key."""
        where = target("/v1/tokens", (), key=list(checked(key)))
        return [_token(each) for each in await self._transport.call("GET", where, Effect.READ)]

    @twofold
    async def revoke_token(self, id: str) -> bool:
        """Ends a token, and returns whether there was one."""
        try:
            await self._transport.send(
                Request("DELETE", target("/v1/tokens", (), id=id), Effect.WRITE)
            )
        except MissingError:
            return False
        return True
