"""The pause after a failure, by the rules of loam's --backoff."""

import random
from typing import TypeAlias

from ._errors import InvalidError
from ._values import Duration, duration_text, seconds

Backoff: TypeAlias = Duration | tuple[Duration, Duration]
"""The first pause and the longest. A lone duration doubles up to 60 times its length."""

Failures: TypeAlias = type[Exception] | tuple[type[Exception], ...]


class Pauses:
    def __init__(self, backoff: Backoff) -> None:
        first, longest = backoff if isinstance(backoff, tuple) else (backoff, 60 * seconds(backoff))
        self._first, self._longest = seconds(first), seconds(longest)
        if not 0 <= self._first <= self._longest:
            raise InvalidError(
                'a backoff goes from a shorter pause to a longer, as in ("1s", "1m")'
            )

    def after(self, failures: int) -> float:
        doubled = self._first * 2.0 ** min(failures - 1, 64)
        return min(doubled, self._longest) * random.uniform(0.8, 1.2)

    def __str__(self) -> str:
        pauses = (self._first, self._longest)
        return "..".join(duration_text(each) if each >= 0.001 else "0" for each in pauses)
