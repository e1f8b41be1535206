import functools
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import loam
from loam._transport import Effect
from loam._twofold import finish

from .support import ServerTest, server_url, wait_until


def fail(*unused: object) -> None:
    raise KeyError


def interrupt(*unused: object) -> None:
    raise KeyboardInterrupt


async def coroutine(*unused: object) -> None:
    pass


def generator(*unused: object) -> Iterator[None]:
    yield


async def async_generator(*unused: object) -> AsyncIterator[None]:
    yield


class AsyncCallable:
    async def __call__(self, *unused: object) -> None:
        pass


DEFERRING: list[Callable[..., object]] = [
    coroutine,
    generator,
    async_generator,
    functools.partial(coroutine, 1),
    AsyncCallable(),
]


def hidden(func: Callable[..., object]) -> Callable[..., object]:
    """Wraps a function as a decorator does, so that only its result shows what it is."""
    return lambda *arguments: func(*arguments)


class StepsTest(ServerTest):
    def test_once_runs_for_one_of_many_callers(self) -> None:
        runs = []

        def work() -> object:
            runs.append(loam.current_lease().run_id)
            return {"id": (b"\xff", 1)}

        with ThreadPoolExecutor(8) as threads:
            results = list(threads.map(lambda _: self.db.once(self.top, func=work), range(8)))
        self.assertEqual(results, [{"id": [b"\xff", 1]}] * 8)
        self.assertEqual(len(runs), 1)

    def test_a_failed_step_runs_again_under_the_same_run_id(self) -> None:
        ids = []

        def work() -> None:
            ids.append(loam.current_lease().run_id)
            if len(ids) == 1:
                raise KeyError

        self.assertRaises(KeyError, self.db.once, self.top, func=work)
        self.db.once(self.top, func=work)
        self.assertEqual(ids, [ids[0]] * 2)

    def test_a_stop_iteration_is_passed_on_as_it_is(self) -> None:
        self.assertRaises(StopIteration, self.db.once, self.top, func=iter(()).__next__)
        with self.assertRaises(StopIteration), self.db.lock(self.top, "lock"):
            next(iter(()))

    def test_work_whose_result_cannot_be_stored_is_not_repeated(self) -> None:
        once, top = self.db.once, self.top
        self.assertRaises(loam.InvalidError, once, top, "odd", func=object)
        self.assertRaises(loam.LimitError, once, top, "large", func=lambda: "x" * (17 << 20))
        for name in ["odd", "large"]:
            self.assertIsNone(once(top, name, func=fail, wait=0))

    def test_an_interrupted_step_is_not_repeated_at_most_once(self) -> None:
        once = self.db.once
        self.assertRaises(KeyboardInterrupt, once, self.top, func=interrupt, at_most_once=True)
        self.assertRaises(loam.OutcomeUnknownError, once, self.top, func=fail, at_most_once=True)

    def test_every_and_cached_skip_within_their_period(self) -> None:
        db, top = self.db, self.top
        self.assertTrue(db.every(top, "tick", period="1h", func=lambda: None))
        self.assertFalse(db.every(top, "tick", period="1h", func=fail))
        self.assertEqual(db.cached(top, "page", period="forever", func=lambda: 1), 1)
        self.assertEqual(db.cached(top, "page", period="forever", func=fail), 1)
        self.assertEqual(db.cached(top, "page", period=60, variant="b", func=lambda: 2), 2)

    def test_a_lock_excludes_others_and_its_fence_rises(self) -> None:
        def take() -> int:
            with self.db.lock(self.top, wait=0) as lease:
                return lease.fence

        with self.db.lock(self.top) as first, ThreadPoolExecutor(1) as threads:
            self.assertRaises(loam.BusyError, threads.submit(take).result)
            self.assertRaises(loam.InvalidError, take)
            self.assertEqual([held["fence"] for held in self.db.locks(self.top)], [first.fence])
        self.assertGreater(take(), first.fence)

    def test_a_lease_is_renewed_until_its_server_is_out_of_reach(self) -> None:
        proxy, other = self.proxy(), self.connect(server_url())
        db = self.connect(proxy.url, timeout=2)
        with self.assertRaises(loam.LockLostError), db.lock(self.top, lease=3) as lease:
            expires = other.locks(self.top)[0]["expires"]
            wait_until(lambda: other.locks(self.top)[0]["expires"] != expires)
            proxy.close()
            wait_until(lambda: not other.locks(self.top))
            self.assertRaises(loam.LockLostError, lease.check)

    def test_a_function_that_defers_its_work_is_refused_before_anything_is_recorded(self) -> None:
        db, top = self.db, self.top
        db.set(top, value={"queue": ["a"]})
        revision = db.stat(top)
        for func in DEFERRING:
            self.assertRaises(TypeError, db.claim, top, "queue", func=func)
            self.assertRaises(TypeError, db.once, top, "step", func=func)
            self.assertRaises(TypeError, db.every, top, "step", period=60, func=func)
            self.assertRaises(TypeError, db.cached, top, "step", period=60, func=func)
            self.assertRaises(TypeError, db.lock(top, "step"), func)
            self.assertRaises(TypeError, db.transaction(), func)
            self.assertRaises(TypeError, db.update, func)
            self.assertRaises(TypeError, db.apply, top, func=func)
        self.assertEqual(db.stat(top), revision)

    def test_a_deferred_result_is_no_success_and_costs_an_item_nothing(self) -> None:
        db, top = self.db, self.top
        db.set(top, "queue", value=["a", "b"])
        for func in map(hidden, DEFERRING):
            self.assertRaises(TypeError, db.claim, top, "queue", func=func, attempts=1)
            self.assertRaises(TypeError, db.once, top, "once", func=func, at_most_once=True)
            self.assertRaises(TypeError, db.every, top, "every", period=60, func=func)
            self.assertRaises(TypeError, db.lock(top, "lock")(func))
            self.assertRaises(TypeError, db.update, func)
            self.assertRaises(TypeError, db.apply, top, "queue", func=func)
        self.assertEqual(db.get(top, "queue"), ["a", "b"])
        self.assertEqual(db.once(top, "once", func=lambda: 1), 1)

    def test_a_thread_that_loops_on_a_lock_lets_its_waiter_in(self) -> None:
        order: list[str] = []

        @self.db.lock(self.top)
        def take(name: str) -> None:
            order.append(name)

        def waiters() -> object:
            probe = {"id": "probe", "wait": True}
            call = functools.partial(self.db._transport.call, "POST")
            reply = finish(call(f"/v1/locks/{self.top}", Effect.REPEATABLE, probe))
            finish(call(f"/v1/locks/{self.top}?leave", Effect.REPEATABLE, {"id": "probe"}))
            return reply["ahead"]

        def hurry() -> None:
            with self.db.lock(self.top, wait=0.02):
                pass

        with ThreadPoolExecutor(2) as threads:
            with self.db.lock(self.top):
                self.assertRaises(loam.BusyError, threads.submit(hurry).result)
                self.assertEqual(waiters(), 0)
                threads.submit(take, "waiter")
                wait_until(waiters)
            take("holder")
        self.assertEqual(order, ["waiter", "holder"])

    def test_an_interrupt_costs_an_item_no_attempt(self) -> None:
        self.db.append(self.top, value="item")
        self.assertRaises(KeyboardInterrupt, self.db.claim, self.top, func=interrupt, attempts=1)
        self.assertEqual(self.db.backlog(self.top), loam.Backlog(ready=1, delayed=0, failed=0))

    def test_a_lease_that_is_won_after_a_long_wait_is_fresh(self) -> None:
        self.db.append_delayed(self.top, value="item", delay=1)

        def check(item: object) -> None:
            loam.current_lease().check()

        self.assertTrue(self.db.claim(self.top, func=check, wait="forever", lease=1.2))

    def test_a_loop_logs_a_failure_and_goes_on_until_it_is_interrupted(self) -> None:
        works: Iterator[Callable[[], object]] = iter([list, fail, interrupt])
        with self.assertLogs("loam") as log, self.assertRaises(KeyboardInterrupt):
            self.db.loop(self.top, period=0.02, backoff=0.001, func=lambda: next(works)())
        self.assertEqual(len(log.records), 1)
        self.assertRaises(loam.InvalidError, self.db.loop, self.top, cron="nightly", func=fail)

    def test_wait_for_is_woken_by_the_value_that_it_accepts(self) -> None:
        self.db.set(self.top, value=1)
        found = self.db.wait_for(
            self.top, until=lambda n: n == 3 or not self.db.increment(self.top)
        )
        self.assertEqual(found, 3)

    def test_claim_removes_returns_and_buries(self) -> None:
        key = (self.top, "queue")
        done: list[str] = []
        self.db.extend(*key, values=["bad", "good"])

        self.assertRaises(KeyError, self.db.claim, *key, func=fail, attempts=2, backoff=0)
        self.assertTrue(self.db.claim(*key, func=done.append))
        self.assertRaises(KeyError, self.db.claim, *key, func=fail, attempts=2)
        self.assertFalse(self.db.claim(*key, func=fail))
        self.assertEqual((done, self.db.get(self.top, "queue.failed")), (["good"], ["bad"]))
