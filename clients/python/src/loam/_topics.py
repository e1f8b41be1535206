"""Publishing, listening and webhooks."""

from typing import Any

from ._errors import MissingError
from ._transport import Effect, Request, Transport
from ._twofold import twofold
from ._values import Name, below_root, target


def topic_target(topic: tuple[Name, ...], **parameters: object) -> str:
    return target("/v1/topics", below_root(topic), **parameters)


class Topics:
    """A topic is named like a key, and is apart from whatever is stored there."""

    _transport: Transport

    @twofold
    async def publish(self, *topic: Name, value: object) -> int:
        """Sends a message to the listeners and subscribers, and returns its revision."""
        return int(
            (await self._transport.call("POST", topic_target(topic), Effect.WRITE, value))[
                "revision"
            ]
        )

    @twofold
    async def subscribe(self, *topic: Name, url: str) -> bool:
        """Has each message delivered to a URL, and returns whether the subscription is new."""
        request = Request("PUT", topic_target(topic, subscriber=url), Effect.WRITE)
        return (await self._transport.send(request)).status == 201

    @twofold
    async def unsubscribe(self, *topic: Name, url: str) -> bool:
        """Ends a subscription, and returns whether there was one."""
        try:
            await self._transport.call("DELETE", topic_target(topic, subscriber=url), Effect.WRITE)
        except MissingError:
            return False
        return True

    @twofold
    async def subscribers(self, *topic: Name) -> list[str]:
        """Returns the subscribed URLs, newest first."""
        return list(
            await self._transport.call("GET", topic_target(topic, subscribers=True), Effect.READ)
        )

    @twofold
    async def deliveries(self, *topic: Name) -> list[dict[str, Any]]:
        """Returns each subscription's backlog and last failure, for one topic or for all."""
        where = topic_target(topic, deliveries=True) if topic else "/v1/topics"
        return list(await self._transport.call("GET", where, Effect.READ))
