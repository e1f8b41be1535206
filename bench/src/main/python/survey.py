"""The Python column of the survey: survey.py URL KEYS SECONDS ROW..."""

import random
import secrets
import sys
import time
from collections.abc import Callable

from loam import Client, Field, Transaction, Watch

Call = Callable[[], object]

DEEP = ["deep"] * 50
LARGE = "x" * 1_000_000
IMPORTED = {f"k{i:07}": "x" * 100 for i in range(10_000)}


def calls(db: Client, keys: int) -> dict[str, Call]:
    def name(skew: int = 1) -> str:
        return f"k{int(keys * random.random() ** skew):07}"

    def append() -> None:
        db.append("list", value="x")

    def skewed() -> None:
        if random.random() < 0.1:
            db.set("kv", name(8), value="x")
        else:
            db.fetch("kv", name(8))

    def set_indexed() -> None:
        record = f"k{random.randrange(keys // 10):07}"
        db.set("records", record, "size", value=random.getrandbits(31))

    def move() -> None:
        db.move("list", to=["moved"])
        db.move("moved", to=["list"])

    def count(tx: Transaction) -> None:
        tx.set("counter", value=tx.get("counter", default=0) + 1)

    def lock() -> None:
        with db.lock("lock"):
            pass

    def claim() -> None:
        db.append("queue", value="x")
        db.claim("queue", func=str)

    return {
        "GET": lambda: db.fetch("kv", name()),
        "SET": lambda: db.set("kv", name(), value="x"),
        "SKEWED": skewed,
        "GET_DEEP": lambda: db.fetch(*DEEP),
        "SET_DEEP": lambda: db.set(*DEEP, value="bottom"),
        "APPEND": append,
        "POP": lambda: db.pop("list") if random.random() < 0.5 else append(),
        "REFERENCE": lambda: db.query("pointer"),
        "KEYS": lambda: db.keys("some"),
        "SEARCH": lambda: db.query("some", "@", "absent"),
        "PRINT": lambda: db.fetch("some"),
        "GET_LARGE": lambda: db.fetch("large"),
        "SET_LARGE": lambda: db.set("large", value=LARGE),
        "SET_TTL": lambda: db.set("brief", secrets.token_hex(8), value="x", ttl=1),
        "EXPIRE": lambda: db.expire("session", ttl="1h"),
        "ITEM": lambda: db.fetch("list", random.randrange(keys // 20)),
        "FIND_SCAN": lambda: db.find("some", where=[Field(".") == "absent"]),
        "FIND_LAST": lambda: db.find("kv", prefix="k", reverse=True, limit=10),
        "FIND_TOP": lambda: db.find("records", sort="size", reverse=True, limit=10),
        "SET_INDEXED": set_indexed,
        "HISTORY": lambda: db.history("kv", limit=10),
        "AT": lambda: db.at(50).fetch("past"),
        "UNDO": lambda: (db.delete("kv"), db.undo("kv")),
        "MOVE": move,
        "COPY": lambda: db.copy("some", to=["copy"], replace=True),
        "TRANSACTION": lambda: db.update(count),
        "WATCH": lambda: db.set("watched", value=0),
        "PUBLISH": lambda: db.publish("news", value="x"),
        "LISTEN": lambda: db.publish("news", value="x"),
        "LOCK": lock,
        "ONCE": lambda: db.once("once", secrets.token_hex(8), func=str),
        "EVERY": lambda: db.every("every", period="1h", func=str),
        "SCHEDULE": lambda: db.schedule("cron", cron="0 0 29 2 *", func=str),
        "STATUS": lambda: db.status("every"),
        "CACHE": lambda: db.cached("cache", period="1h", func=str),
        "CLAIM": claim,
        "IMPORT": lambda: db.merge("imported", value=IMPORTED),
    }


def micros(call: Call, seconds: float) -> float:
    start, count = time.perf_counter(), 0
    while count == 0 or time.perf_counter() - start < seconds:
        call()
        count += 1
    return (time.perf_counter() - start) / count * 1e6


def micros_until_seen(call: Call, watch: Watch, seconds: float) -> float:
    with watch:
        return micros(lambda: (call(), next(watch)), seconds)


def main(url: str, keys: str, seconds: str, *rows: str) -> None:
    with Client(url, token="") as db:
        watches = {"WATCH": lambda: db.watch("watched"), "LISTEN": lambda: db.listen("news")}
        for row, call in calls(db, int(keys)).items():
            if row in rows and row in watches:
                print(row, micros_until_seen(call, watches[row](), float(seconds)))
            elif row in rows:
                print(row, micros(call, float(seconds)))


if __name__ == "__main__":
    main(*sys.argv[1:])
