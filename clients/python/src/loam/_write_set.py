"""A transaction's writes in order, with an index of the keys that they change."""

from collections import defaultdict
from collections.abc import Iterable

from ._values import Frozen, Key


class WriteSet:
    """A write's place is its position in that order."""

    def __init__(self) -> None:
        self.all: list[Frozen] = []
        self._keys_of: list[list[Key]] = []
        self._at: defaultdict[Key, list[int]] = defaultdict(list)
        self._beneath: defaultdict[Key, list[int]] = defaultdict(list)

    def add(self, write: Frozen, keys: list[Key]) -> None:
        """A message has no key, and a move or a copy has two."""
        for key in keys:
            self._at[key].append(len(self.all))
            for size in range(len(key)):
                self._beneath[key[:size]].append(len(self.all))
        self.all.append(write)
        self._keys_of.append(keys)

    def above(self, key: Key) -> list[int]:
        """Returns the places of the writes at and above a key."""
        return [place for size in range(len(key)) for place in self._at.get(key[: size + 1], ())]

    def overlapping(self, key: Key) -> set[int]:
        """Returns the places of the writes at, above and beneath a key."""
        return {*self.above(key), *self._beneath.get(key, ())}

    def touches(self, key: Key) -> bool:
        return key in self._beneath or bool(self.above(key))

    def ends(self, places: Iterable[int]) -> list[Key]:
        """Returns both ends of the moves and copies among some writes."""
        return [key for at in places if len(self._keys_of[at]) > 1 for key in self._keys_of[at]]

    def in_order(self, places: Iterable[int]) -> list[Frozen]:
        return [self.all[place] for place in sorted(set(places))]
