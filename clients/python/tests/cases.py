"""Runs the shared cases until its input ends: python3 -m tests.cases blocking|asyncio

One interpreter serves both clients, since on the blocking one its coroutines never suspend.
"""

import asyncio
import contextlib
import dataclasses
import inspect
import operator
import re
import secrets
import sys
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from datetime import timedelta
from pathlib import Path
from typing import Any

import loam
from loam._twofold import finish
from loam._values import decoder, exact_number

Line = dict[str, Any]

NO_ARGUMENTS = ("call", "key", "gives", "has", "fails", "body", "outside", "remember")
FUNCTION = ("returns", "throws", "runs", "item")
RELATIONS: dict[str, Callable[..., Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "matches": loam.Field.matches,
    "present": loam.Field.present,
    "absent": loam.Field.absent,
}


async def settled(result: Any) -> Any:
    return await result if inspect.isawaitable(result) else result


@contextlib.asynccontextmanager
async def entered(manager: Any) -> AsyncIterator[Any]:
    async with contextlib.AsyncExitStack() as stack:
        enter = stack.enter_context if hasattr(manager, "__enter__") else stack.enter_async_context
        yield await settled(enter(manager))


def to_where(field: Any, relation: str, *operand: object) -> Any:
    named = loam.Field(field) if isinstance(field, str) else loam.Field.of(*field)
    return RELATIONS[relation](named, *operand)


def kind_of(failure: Exception) -> str:
    if str(failure) == "on purpose":
        return "thrown"
    return re.sub(r"\B([A-Z])", r"_\1", type(failure).__name__.removesuffix("Error")).lower()


def only(actual: Any, shape: Any) -> Any:
    """Returns the parts of a result that a shape has."""
    if isinstance(actual, dict) and isinstance(shape, dict):
        return {name: only(actual.get(name), shape[name]) for name in shape}
    if isinstance(actual, list) and isinstance(shape, list) and len(actual) == len(shape):
        return list(map(only, actual, shape))
    return actual


class Case:
    def __init__(self, db: Any, other: Any) -> None:
        self.db, self.other = db, other
        self.top = "case-" + secrets.token_hex(8)
        self.remembered: object = None
        self.run_count = 0

    async def run(self, lines: list[Line], on: Any) -> None:
        while lines:
            line, size = lines[0], lines[0].get("body", 0)
            body, lines = lines[1 : 1 + size], lines[1 + size :]
            self.run_count = 0
            try:
                result = self.plain(
                    await self.call(line, body, self.other if "outside" in line else on)
                )
            except Exception as failure:
                if kind_of(failure) != line.get("fails"):
                    raise
            else:
                assert "fails" not in line, (line, result)
                assert result == line.get("gives", result), (line, result)
                assert "has" not in line or only(result, line["has"]) == line["has"], (line, result)
                self.remembered = (
                    result[line["remember"]] if "remember" in line else self.remembered
                )
            assert self.run_count == line.get("runs", self.run_count), (line, self.run_count)

    async def call(self, line: Line, body: list[Line], on: Any) -> Any:
        name, method = line["call"], getattr(on, line["call"])
        key = [self.top, *line["key"]] if "key" in line else []
        arguments = {
            name: self.argument(name, value)
            for name, value in line.items()
            if name not in NO_ARGUMENTS + FUNCTION
        }

        async def work(given: Any = None) -> Any:
            self.run_count += 1
            assert "item" not in line or given == line["item"], (line, given)
            await self.run(body, given if name in ("update", "transaction") else on)
            if "throws" in line:
                raise RuntimeError("on purpose")
            return line.get("returns")

        if name in ("watch", "listen"):
            async with entered(method(*key, **arguments)) as watch:
                await work()
                return await changes(watch, len(line["gives"]))
        if name in ("transaction", "lock", "rate", "hold"):
            async with entered(method(*key, **arguments)) as given:
                return await work(given)
        if name == "at":
            return await self.run(body, method(**arguments))
        if name == "update":
            return await settled(method(self.function(work)))
        if "func" in inspect.signature(method).parameters:
            arguments["func"] = self.function(work)
        return await settled(method(*key, **arguments))

    def function(self, work: Callable[..., Coroutine[Any, Any, Any]]) -> Callable[..., Any]:
        return work if isinstance(self.db, loam.AsyncClient) else lambda *it: finish(work(*it))

    def argument(self, name: str, value: Any) -> Any:
        if name in ("to", "target"):
            return [self.top, *value]
        if name == "where":
            return [to_where(*test) for test in value]
        if name == "give_up_on":
            return RuntimeError
        return self.remembered if value == "REMEMBERED" else value

    def plain(self, result: Any) -> Any:
        """Returns a result as the table writes it."""
        if dataclasses.is_dataclass(result):
            return self.plain(vars(result))
        if isinstance(result, loam.Member):
            return result._asdict()
        if isinstance(result, dict):
            return {name: self.plain(member) for name, member in result.items()}
        if isinstance(result, list | tuple):
            return [self.plain(item) for item in result if item != self.top]
        return result / timedelta(milliseconds=1) if isinstance(result, timedelta) else result


async def changes(watch: Any, count: int) -> list[Any]:
    seen: list[Any] = []
    while len(seen) < count:
        event = await settled(watch.poll(120))
        assert event is not None and not event.is_gap, event
        seen += [[change.op, change.key, change.value] for change in event.changes]
    return seen


def read_cases() -> list[list[Line]]:
    cases: list[list[Line]] = []
    text = (Path(__file__).parents[2] / "cases.jsonl").read_bytes()
    for line in map(decoder(exact_number), filter(None, text.split(b"\n"))):
        if "case" in line:
            cases.append([])
        else:
            cases[-1].append(line)
    return cases


async def run_rounds(db: Any, other: Any) -> None:
    """One watch spans all rounds, and must see each increment exactly once."""
    reader = threading.Thread(target=sys.stdin.read, daemon=True)
    reader.start()
    cases, counter, count = read_cases(), "count-" + secrets.token_hex(8), 0
    async with entered(db.watch(counter)) as watch:
        while count == 0 or reader.is_alive():
            for lines in cases:
                await Case(db, other).run(lines, db)
                count += 1
                assert await settled(db.increment(counter)) == count
                assert await changes(watch, 1) == [["put", (counter,), count]]
            print("round", count // len(cases), "passed", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "asyncio":
        asyncio.run(run_rounds(loam.AsyncClient(timeout=120), loam.AsyncClient(timeout=120)))
    else:
        finish(run_rounds(loam.Client(timeout=120), loam.Client(timeout=120)))
