"""What only asyncio has: many tasks on one client, cancellation, and event loops that end."""

import asyncio
import pickle
import unittest
from collections.abc import Iterator

import loam

from .support import PATIENCE, ServerTest, server_url, wait_until


class AsyncTest(ServerTest, unittest.IsolatedAsyncioTestCase):
    def open(self, url: str | None = None) -> loam.AsyncClient:
        client = loam.AsyncClient(url or server_url(), timeout=PATIENCE)
        self.addAsyncCleanup(client.close)
        return client

    async def test_many_tasks_share_few_connections_and_get_their_own_replies(self) -> None:
        proxy = self.proxy()
        db = self.open(proxy.url)
        await db.set(self.top, value={str(i): i for i in range(300)})

        values = await asyncio.gather(*(db.get(self.top, str(i)) for i in range(300)))

        self.assertEqual(values, list(range(300)))
        self.assertLessEqual(proxy.connection_count, 64)

    async def test_the_reply_to_a_cancelled_call_reaches_no_other(self) -> None:
        db = self.open()
        await db.set(self.top, value={"a": "x" * (1 << 20), "b": 2})
        call = asyncio.create_task(db.get(self.top, "a"))
        await asyncio.sleep(0)
        call.cancel()

        self.assertEqual(await db.get(self.top, "b"), 2)
        self.assertEqual(len(await db.get(self.top, "a")), 1 << 20)
        self.assertTrue(call.cancelled())

    async def test_a_cancelled_holder_frees_its_lock(self) -> None:
        db, entered = self.open(), asyncio.Event()

        async def hold() -> None:
            async with db.lock(self.top, lease="10m"):
                entered.set()
                await asyncio.Event().wait()

        holder = asyncio.create_task(hold())
        await entered.wait()
        holder.cancel()
        async with db.lock(self.top, wait=PATIENCE) as lease:
            self.assertIs(loam.current_lease(), lease)

    async def test_a_step_that_is_cancelled_at_any_await_keeps_nothing(self) -> None:
        async def hold(db: loam.AsyncClient, name: int) -> None:
            async with db.lock(self.top, name, lease="10m"):
                await asyncio.sleep(0)

        for turns in range(1, 40):
            holder = asyncio.create_task(hold(self.open(), turns))
            for _ in range(turns):
                await asyncio.sleep(0.0002 if turns % 2 else 0)
            was_running = holder.cancel()
            await asyncio.wait([holder])
            self.assertEqual(holder.cancelled(), was_running)

        await asyncio.to_thread(wait_until, lambda: not self.db.locks(self.top))

    async def test_a_lease_is_renewed_while_its_task_waits(self) -> None:
        async with self.open().lock(self.top, lease=4):
            first = self.db.locks(self.top)[0]["expires"]
            await asyncio.to_thread(
                wait_until, lambda: self.db.locks(self.top)[0]["expires"] != first
            )

    async def test_a_step_awaits_its_function_and_refuses_a_generator(self) -> None:
        db, runs = self.open(), []

        async def work() -> int:
            await asyncio.sleep(0)
            runs.append(loam.current_lease().fence)
            return 7

        def generator() -> Iterator[None]:
            yield

        results = await asyncio.gather(*(db.once(self.top, func=lambda: work()) for _ in range(5)))
        self.assertEqual((results, len(runs)), ([7] * 5, 1))
        with self.assertRaises(TypeError):
            await db.once(self.top, "other", func=generator)

    async def test_updates_of_many_tasks_are_apart_and_lose_nothing(self) -> None:
        db, top = self.open(), self.top

        async def count(tx: loam.AsyncTransaction) -> None:
            sums = await asyncio.gather(tx.increment(top), tx.increment(top))
            self.assertEqual(sums[1], sums[0] + 1)
            with self.assertRaises(loam.InvalidError):
                await db.set(top, value=0)

        await asyncio.gather(*(db.update(count) for _ in range(6)), db.increment(top))
        self.assertEqual(await db.get(top), 13)

    async def test_a_watch_resumes_and_ends_when_it_is_closed(self) -> None:
        proxy = self.proxy()
        async with self.open(proxy.url).watch(self.top) as watch:
            self.assertIsNone(await watch.poll(0))
            for i in range(2):
                proxy.cut()
                self.db.set(self.top, value=i)
                self.assertEqual((await anext(watch)).changes[0].value, i)
            waiting = asyncio.ensure_future(watch.poll())
            await asyncio.sleep(0)
        self.assertIsNone(await waiting)


class LoopsTest(ServerTest):
    def test_a_client_outlives_its_event_loop_and_can_be_pickled(self) -> None:
        db = loam.AsyncClient()

        async def count(client: loam.AsyncClient) -> int:
            async with client:
                return await client.increment(self.top)

        clients = [db, db, pickle.loads(pickle.dumps(db))]
        self.assertEqual([asyncio.run(count(client)) for client in clients], [1, 2, 3])
