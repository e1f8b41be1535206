import contextlib
import random
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import loam

from .support import PATIENCE, ServerTest, server_url, wait_until


def random_call(dice: random.Random) -> Callable[[Any, str], object]:
    """Returns a call on a client or a transaction beneath a top, which may well be refused."""
    key, other = (dice.choices(["a", "b", "0", "-1"], k=dice.randint(1, 3)) for _ in range(2))
    value = dice.choice([1, [1, 2, {"a": 1}], {"a": {"0": []}}])
    name = dice.choice(
        [
            "set",
            "merge",
            "append",
            "remove",
            "move",
            "copy",
            "delete",
            "shift",
            "get",
            "get",
            "count",
        ]
    )

    def call(db: Any, top: str) -> object:
        if name in ("move", "copy"):
            return getattr(db, name)(top, *key, to=[top, *other], replace=True)
        given = {"value": value} if name in ("set", "merge", "append", "remove") else {}
        return getattr(db, name)(top, *key, **given)

    return call


class TransactionTest(ServerTest):
    def stat(self, name: str) -> loam.Stat:
        found = self.db.stat(self.top, name)
        assert found is not None
        return found

    def test_what_is_read_and_written_back_keeps_its_deadline(self) -> None:
        db, top = self.db, self.top
        db.set(top, "session", value=1, ttl="1h")
        deadline = self.stat("session").expires
        self.assertIsNotNone(deadline)

        db.apply(top, "session", func=lambda count: count + 1)
        db.apply(top, func=lambda sessions: {**sessions, "other": 1})
        revision = self.stat("session").revision
        self.assertTrue(db.set_if_revision(top, "session", revision=revision, value=3))

        self.assertEqual(self.stat("session").expires, deadline)
        self.assertIsNone(self.stat("other").expires)

    def test_it_reads_its_own_writes_and_nobody_else_does(self) -> None:
        top, other = self.top, self.connect(server_url())
        self.db.set(top, value={"list": [1], "old": 1})
        with self.db.transaction() as tx:
            item = {"n": 2}
            tx.append(top, "list", value=item)
            item["n"] = 3
            self.assertTrue(tx.delete(top, "old"))
            self.assertEqual(tx.increment(top, "count"), 1)
            self.assertEqual(tx.shift(top, "list"), 1)
            self.assertEqual(tx.get(top), {"count": 1, "list": [{"n": 2}]})
            self.assertEqual(other.get(top), {"list": [1], "old": 1})
        self.assertEqual(other.get(top), {"count": 1, "list": [{"n": 2}]})
        self.assertRaises(loam.InvalidError, tx.get, top)

    def test_a_change_to_what_it_read_is_a_conflict(self) -> None:
        top, other = self.top, self.connect(server_url())
        with self.assertRaises(loam.ConflictError), self.db.transaction() as tx:
            tx.get(top, "a")
            other.set(top, "a", value=1)
            self.assertRaises(loam.ConflictError, tx.get, top, "b")
            tx.set(top, "b", value=1)
        self.assertEqual(other.get(top), {"a": 1})

    def test_it_gives_what_the_same_calls_give_one_by_one(self) -> None:
        dice, other, twin = random.Random(3), self.connect(server_url()), self.top + "-twin"
        self.addCleanup(other.delete, twin)
        for _ in range(25):
            with self.db.transaction() as tx:
                for call in (random_call(dice) for _ in range(16)):
                    try:
                        expected = call(other, twin)
                    except loam.LoamError:
                        continue
                    self.assertEqual(call(tx, self.top), expected)
        self.assertEqual(self.db.get(self.top), other.get(twin))

    def test_ten_times_the_reads_send_ten_times_the_bytes(self) -> None:
        proxy, top = self.proxy(), self.top
        db = self.connect(proxy.url)
        self.db.set(top, "rows", value={str(i): i for i in range(0, 300, 2)})

        def bytes_for(count: int) -> int:
            before = proxy.sent_bytes
            with db.transaction() as tx:
                for i in range(count):
                    if i % 20 == 0:
                        self.db.increment(top, "elsewhere")
                    self.assertEqual(tx.get(top, "rows", str(i)), None if i % 2 else i)
                    tx.set(top, "copies", str(i), value=i)
            return proxy.sent_bytes - before

        self.assertLess(bytes_for(300), 12 * bytes_for(30))

    def test_many_reads_still_agree_with_each_other(self) -> None:
        top, other = self.top, self.connect(server_url())
        for last in [{"value": 1}, {"value": None}]:
            self.db.set(
                top, value={"rows": dict.fromkeys(map(str, range(20)), 0), "last": {"value": 0}}
            )
            with self.db.transaction() as tx:
                for i in range(20):
                    tx.get(top, "rows", str(i))
                other.set(top, "new", value=1)
                self.assertEqual(tx.get(top, "new"), 1)
                other.merge(top, value={"rows": {"0": 1}, "last": last})
                self.assertRaises(loam.ConflictError, tx.get, top, "last", "value")

    def test_an_exception_or_an_abort_discards_everything(self) -> None:
        with self.db.listen(self.top) as messages:
            with self.assertRaises(KeyError), self.db.transaction() as tx:
                tx.set(self.top, value=1)
                tx.publish(self.top, value="discarded")
                raise KeyError
            with self.db.transaction() as tx, contextlib.suppress(BaseException):
                tx.set(self.top, value=2)
                tx.abort()
            self.assertIsNone(self.db.update(lambda tx: tx.abort()))
            self.db.update(lambda tx: tx.publish(self.top, value="committed"))

            event = messages.poll(PATIENCE)
            assert event is not None
            self.assertEqual(event.changes[0].value, "committed")
        self.assertFalse(self.db.contains(self.top))

    def test_the_body_cannot_go_around_it(self) -> None:
        with self.db.transaction():
            self.assertRaises(loam.InvalidError, self.db.set, self.top, value=1)
            self.assertRaises(loam.InvalidError, self.db.update, lambda tx: None)
            for call in (
                lambda: self.db.undo(self.top),
                lambda: self.db.append_delayed(self.top, value=1, delay=1),
                lambda: self.db.retry_failed(self.top),
            ):
                self.assertRaisesRegex(loam.InvalidError, "inside a transaction", call)

    def test_concurrent_transfers_keep_their_total(self) -> None:
        top = self.top
        self.db.set(top, value={"a": 100, "b": 0})

        def transfer(tx: loam.Transaction) -> None:
            a, b = tx.get(top, "a"), tx.get(top, "b")
            self.assertEqual(a + b, 100)
            tx.set(top, "a", value=a - 1)
            tx.set(top, "b", value=b + 1)

        with ThreadPoolExecutor(4) as threads:
            list(threads.map(self.db.update, [transfer] * 20))
        self.assertEqual(self.db.get(top), {"a": 80, "b": 20})

    def test_a_slow_update_gets_its_turn_beside_quick_ones(self) -> None:
        top, is_over, runs = self.top, threading.Event(), []

        def rival() -> int:
            count = 0
            while not is_over.is_set():
                self.db.apply(top, func=lambda n: n + 1, default=0)
                count += 1
            return count

        def slowly(n: int) -> int:
            runs.append(n)
            self.assertLess(len(runs), 6)
            # The first two runs last until they have lost.
            if len(runs) <= 2:
                wait_until(lambda: self.db.get(top, default=0) > n)
            is_over.wait(0.1)
            return n + 1

        with ThreadPoolExecutor(3) as threads:
            rivals = [threads.submit(rival) for _ in range(3)]
            try:
                self.db.apply(top, func=slowly, default=0)
            finally:
                is_over.set()
        self.assertEqual(self.db.get(top), 1 + sum(each.result() for each in rivals))
