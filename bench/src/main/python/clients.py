"""Prints a call's microseconds: clients.py blocking|asyncio loam|redis get|set PORT SECONDS"""

import asyncio
import importlib
import random
import sys
import time
from collections.abc import Callable
from typing import Any

import loam

NAMES = [f"k{i:04}" for i in range(1000)]
TEXT = "x" * 100

Call = Callable[[str], Any]


def connect(store: str, style: str, port: int) -> dict[str, Call]:
    if store == "loam":
        db = (loam.AsyncClient if style == "asyncio" else loam.Client)(f"127.0.0.1:{port}")
        return {"get": lambda it: db.get("kv", it), "set": lambda it: db.set("kv", it, value=TEXT)}
    library = importlib.import_module("redis.asyncio" if style == "asyncio" else "redis")
    peer = library.Redis(host="127.0.0.1", port=port, decode_responses=True)
    return {"get": lambda it: peer.get("kv:" + it), "set": lambda it: peer.set("kv:" + it, TEXT)}


async def measure(call: Call, expected: str | None, is_awaited: bool, seconds: float) -> float:
    count, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < seconds:
        name = random.choice(NAMES)
        result = await call(name) if is_awaited else call(name)
        if expected is not None and result != expected:
            raise AssertionError(f"{name} holds {result!r}")
        count += 1
    return elapsed / count * 1e6


async def main(style: str, store: str, work: str, port: str, seconds: str) -> None:
    call = connect(store, style, int(port))[work]
    expected = TEXT if work == "get" else None
    await measure(call, expected, style == "asyncio", float(seconds) / 2)
    print(await measure(call, expected, style == "asyncio", float(seconds)))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
