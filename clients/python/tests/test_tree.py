import random
from array import array
from collections import UserDict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from decimal import Decimal
from http import HTTPStatus

import loam

from .support import PATIENCE, ServerTest, server_url, wait_until


def random_value(dice: random.Random, depth: int) -> object:
    scalars = [None, True, dice.getrandbits(90), dice.random(), dice.randbytes(3), "AP8=", "é\n"]
    if depth == 0:
        return dice.choice(scalars)
    members = [random_value(dice, dice.randrange(depth)) for _ in range(dice.randrange(3))]
    names = ["$bytes", "$$bytes", "", "😀"]
    return dice.choice([members, {dice.choice(names): member for member in members}])


class TreeTest(ServerTest):
    def test_only_set_reference_makes_a_reference_and_apply_keeps_it(self) -> None:
        db, top = self.db, self.top
        text = f"!{top} pay"
        db.set(top, "pay", value="secret")
        db.set(top, "a", "note", value=text)
        db.set_reference(top, "a", "link", target=[top, "pay"])
        db.update(lambda tx: tx.set_reference(top, "a", "brief", target=(top, "pay"), ttl="1h"))
        db.apply(top, "a", func=lambda old: {**old, "new": text})

        self.assertEqual(set(db.get(top, "a").values()), {text})
        printed = [db.query(top, "a", name).strip() for name in ("link", "brief", "note", "new")]
        self.assertEqual(printed, ["secret", "secret", text, text])
        with self.assertRaises(loam.InvalidError):
            db.set_reference(top, "a", "link", target="pay")

    def test_the_basic_calls(self) -> None:
        db, top = self.db, self.top
        for i in range(5):
            db.append(top, "numbers", value=i)
        db.set(top, "customers", value={"bob": {"age": 20}, "alice": {"age": 30}})
        db.merge(top, "customers", value={"bob": {"age": 21}, "eve": None})

        self.assertEqual(db.keys(top, "customers"), ["alice", "bob"])
        self.assertEqual(db.get(top, "customers", "bob", "age"), 21)
        self.assertEqual((db.pop(top, "numbers"), db.shift(top, "numbers")), (4, 0))
        self.assertTrue(db.remove(top, "numbers", value=2))
        self.assertFalse(db.remove(top, "numbers", value=2))
        db.prepend(top, "numbers", value=[0])
        db.extend(top, "numbers", values=range(2))
        self.assertEqual(db.get(top, "numbers"), [[0], 1, 3, 0, 1])
        self.assertEqual(db.increment(top, "hits", by=10**30), 10**30)
        self.assertEqual(db.query(top, "customers", "--keys"), "alice\nbob\n")
        self.assertEqual([db.delete(top, "numbers"), db.delete(top, "numbers")], [True, False])

    def test_missing_differs_from_null(self) -> None:
        self.db.set(self.top, "null", value=None)

        self.assertIsNone(self.db.get(self.top, "null", default=1))
        self.assertEqual(self.db.get(self.top, "none", default=1), 1)
        self.assertIsNone(self.db.get_stale(self.top, "null", default=1))
        self.assertEqual(self.db.get_stale(self.top, "none", default=1), 1)
        self.assertEqual(self.db.pop(self.top, "none", default=1), 1)
        self.assertEqual(self.db.keys(self.top, "none"), [])
        self.assertTrue(self.db.contains(self.top, "null"))
        self.assertRaises(loam.MissingError, self.db.fetch, self.top, "none")

    def test_values_and_names_come_back_exactly(self) -> None:
        dice = random.Random(5)
        values = [False, 0, "", [], {}, ["one"], 0.1, 1e100, Decimal("1.10"), 2**100 + 1, b"\0\xff"]
        values += [{"$bytes": "AP8="}, {"$$bytes": "AP8="}, {"$bytes": "not base64"}]
        values += [random_value(dice, 4) for _ in range(300)]
        key = (self.top, "", "a/b?c%", "..", "😀\n")
        self.db.set(*key, value=values)

        self.assertEqual(repr(self.db.get(*key)), repr(_ordered(values)))
        with loam.Client(server_url(), parse_float=Decimal) as decimals:
            self.assertEqual(decimals.get(*key)[6], Decimal("0.1"))

    def test_every_read_goes_through_an_empty_name(self) -> None:
        self.db.set(self.top, value={"": {"name": "x"}})
        self.db.set_policy(self.top, ttl="1h")

        self.assertEqual(self.db.get_stale(self.top, "", "name"), "x")
        self.assertEqual(self.db.get_stale(self.top, ""), {"name": "x"})
        self.assertEqual(self.db.query(self.top, "\\", "name"), "x\n")
        self.assertEqual(self.db.policy(self.top, ""), {})
        self.assertRaises(loam.InvalidError, self.db.set_policy, self.top, "", ttl="1s")

    def test_keys_lists_every_name(self) -> None:
        names = [f"{i:05}" for i in range(10_001)]
        self.db.set(self.top, value=dict.fromkeys(names, 0))
        self.assertEqual(self.db.keys(self.top), names)

    def test_bad_input_is_refused_and_loses_nothing(self) -> None:
        self.db.set(self.top, value="kept")
        cycle: list[object] = []
        cycle.append(cycle)
        for value in [float("nan"), Decimal("Infinity"), {1: 2}, {1}, "\ud800"]:
            self.assertRaises(loam.InvalidError, self.db.set, self.top, value=value)
        for value in [cycle, "x" * (17 << 20), "x" * (33 << 20)]:
            self.assertRaises(loam.LimitError, self.db.set, self.top, value=value)
        self.assertRaises(loam.InvalidError, self.db.delete)
        self.assertRaises(loam.InvalidError, self.db.delete, self.top, None)
        self.assertRaises(loam.InvalidError, self.db.set, self.top, value=1, ttl="5")
        self.assertRaises(loam.InvalidError, self.db.set, self.top, value=1, ttl=-1)
        self.assertRaises(loam.InvalidError, self.db.set, self.top, value=1, ttl=1, idle=1)
        self.assertRaises(loam.WrongTypeError, self.db.set, self.top, "beneath", value=1)
        self.assertEqual(self.db.get(self.top), "kept")

    def test_what_would_not_come_back_equal_is_refused(self) -> None:
        class Headers(UserDict[str, int]):
            def __iter__(self) -> Iterator[str]:
                return iter(["a", "a"])

            def __len__(self) -> int:
                return 2

        for value in [(1, 2), {"a": [()]}, memoryview(array("i", [1])), Headers(a=1)]:
            self.assertRaises(loam.InvalidError, self.db.set, self.top, value=value)
            self.assertRaises(loam.InvalidError, self.db.append, self.top, value=value)
        self.assertRaises(loam.InvalidError, self.db.publish, "\ud800", value=1)
        self.assertRaises(loam.LimitError, self.db.set, self.top, value=10**5000)
        self.assertFalse(self.db.contains(self.top))

        equal = [
            HTTPStatus.OK,
            bytearray(b"a"),
            memoryview(b"abc")[::2],
            1 - 10**1000,
            UserDict(a=1),
        ]
        self.db.set(self.top, value=equal)
        self.assertEqual(self.db.get(self.top), equal)

    def test_a_find_takes_typed_tests_only(self) -> None:
        db, top, size = self.db, self.top, loam.Field("size")
        before = datetime.now() - timedelta(minutes=1)
        db.set(top, value={"a": {"size": 0.5}, "b": {"size": None}})

        self.assertEqual(dict(db.find(top, where=size < 1)), {"a": {"size": 0.5}})
        self.assertEqual(db.count(top, where=loam.Field(":modified") > before), 2)
        self.assertRaises(loam.InvalidError, db.delete_all, top, where="size")
        self.assertRaises(loam.InvalidError, db.delete_all, top, where=["size>0"])
        self.assertRaises(TypeError, lambda: 0 < size < 1)

    def test_the_past_names_its_authors_and_can_be_forgotten(self) -> None:
        db, top = self.db, self.top
        token = db.create_token(top, name="ada")
        self.addCleanup(db.revoke_token, token.id)
        with loam.Client(token=token.secret, timeout=PATIENCE) as ada:
            ada.set(top, value="secret")
        (written,) = db.history(top, since=timedelta(hours=1))
        db.set(top, value="public")

        self.assertEqual((written.by, db.at(written.revision).fetch(top)), ("ada", "secret"))
        db.forget(top)
        self.assertEqual(db.history(top), [])
        self.assertRaises(loam.InvalidError, db.at(written.revision).get, top)

    def test_conditional_writes(self) -> None:
        self.assertTrue(self.db.set_if_absent(self.top, value=1))
        self.assertFalse(self.db.set_if_absent(self.top, value=2))
        entry = self.db.entry(self.top)
        assert entry is not None
        self.assertEqual((entry.value, entry.stat.version), (1, 0))
        self.assertTrue(self.db.set_if_revision(self.top, revision=entry.stat.revision, value=3))
        self.assertFalse(self.db.set_if_revision(self.top, revision=entry.stat.revision, value=4))

    def test_apply_loses_no_update(self) -> None:
        def add(item: int) -> None:
            self.db.apply(self.top, func=lambda items: [*items, item], default=[])

        with ThreadPoolExecutor(4) as threads:
            list(threads.map(add, range(24)))
        self.assertEqual(sorted(self.db.get(self.top)), list(range(24)))

    def test_lifetimes_and_policies(self) -> None:
        db, top = self.db, self.top
        db.set_policy(top, idle=timedelta(hours=2), capacity=10)
        self.addCleanup(db.set_policy, top)
        db.set(top, "visit", value=1)
        db.set(top, "kept", value=1, ttl="1h")
        db.set(top, "brief", value=1, ttl=0.05)

        self.assertEqual(db.policy(top), {"idle": "2h", "capacity": 10})
        self.assertEqual(self.lifetime("visit"), ("idle", timedelta(hours=2)))
        self.assertTrue(db.expire(top, "visit", ttl="1h30m"))
        self.assertEqual(self.lifetime("visit"), ("ttl", timedelta(minutes=90)))
        self.assertTrue(db.persist(top, "kept"))
        self.assertEqual(self.lifetime("kept"), ("sticky", None))
        wait_until(lambda: db.keys(top) == ["kept", "visit"])

    def lifetime(self, name: str) -> tuple[str, timedelta | None]:
        stat = self.db.stat(self.top, name)
        assert stat is not None
        return stat.lifetime, stat.duration


def _ordered(value: object) -> object:
    if isinstance(value, dict):
        return {name: _ordered(value[name]) for name in sorted(value)}
    return [_ordered(item) for item in value] if isinstance(value, list) else value
