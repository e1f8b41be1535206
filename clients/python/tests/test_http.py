"""Replies as proxies frame them, cut into pieces at every size."""

import unittest
from typing import cast

from loam._http import Connection
from loam._runtime import Stream
from loam._twofold import finish

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


class Pieces:
    def __init__(self, data: bytes, size: int) -> None:
        self._pieces = (data[at : at + size] for at in range(0, len(data), size))

    async def receive(self) -> bytes:
        return next(self._pieces, b"")


def read(data: bytes, size: int) -> tuple[bytes, bool]:
    connection = Connection(cast(Stream, Pieces(data, size)))
    finish(connection.read_head())
    return finish(connection.read_body()), connection.is_reusable


class HttpTest(unittest.TestCase):
    def test_every_framing(self) -> None:
        replies = {
            OK + b"content-LENGTH:5\r\n\r\nhello": (b"hello", True),
            b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n": (b"", True),
            CHUNKED + b"2;x=y\r\nhe\r\n03\r\nllo\r\n0\r\nA: b\r\n\r\n": (b"hello", True),
            OK + b"Connection: Close\r\nContent-Length: 5\r\n\r\nhello": (b"hello", False),
            b"HTTP/1.0 200 OK\r\n\r\nhello": (b"hello", False),
        }
        for data, expected in replies.items():
            for size in range(1, len(data) + 1):
                self.assertEqual(read(data, size), expected, (data, size))

    def test_a_reply_that_breaks_off_is_a_failure(self) -> None:
        for data in [OK + b"Content-Length: 3\r\n\r\n123", CHUNKED + b"3\r\n123\r\n0\r\n\r\n"]:
            for end in range(len(data)):
                self.assertRaises(OSError, read, data[:end], 7)
        self.assertRaises(OSError, read, b"-ERR unknown command\r\n\r\n", 7)
