"""The client's side of HTTP/1.1, on either runtime's streams.

The standard library's client cannot be awaited, and takes several times as long as the server.
"""

import re
import time

from ._runtime import Stream

_STATUS = re.compile(rb"HTTP/1\.([01]) (\d{3})")
_LENGTH = re.compile(rb"\r\ncontent-length:[ \t]*(\d{1,18})[ \t]*\r")
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,15}")
_MAX_HEAD_BYTES = 1 << 16
_CHUNKED = -1
_UNTIL_CLOSED = -2


class Connection:
    """It carries one request at a time. Every failure is an OSError, and spoils it."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.used_at = time.monotonic()
        self.status = 0
        self.head = b""
        self._buffer = b""
        self._length = 0
        self._chunk_left = 0
        self._stays_open = False

    @property
    def is_reusable(self) -> bool:
        return self._stays_open and self._length == 0 and not self._buffer

    async def read_head(self) -> None:
        self.status = 0
        while self.status < 200:
            self.head = await self._read_through(b"\r\n\r\n")
            start = _STATUS.match(self.head)
            if start is None:
                raise ConnectionError("the reply is not HTTP")
            self.status = int(start[2])
            self._stays_open = start[1] == b"1"
        lower = self.head.lower()
        if b"\r\nconnection:" in lower and "close" in header(lower, "connection"):
            self._stays_open = False
        if self.status in (204, 304):
            self._length = 0
        elif b"\r\ntransfer-encoding:" in lower:
            self._length = _CHUNKED
        elif length := _LENGTH.search(lower):
            self._length = int(length[1])
        else:
            self._length, self._stays_open = _UNTIL_CLOSED, False

    async def read_body(self) -> bytes:
        if len(self._buffer) == self._length:
            body, self._buffer, self._length = self._buffer, b"", 0
            return body
        pieces = []
        while piece := await self.read_piece():
            pieces.append(piece)
        return b"".join(pieces)

    async def read_piece(self) -> bytes:
        """Returns the next bytes of the body, and none at its end."""
        if self._length == _CHUNKED:
            return await self._read_chunk_piece()
        if self._length == _UNTIL_CLOSED:
            piece, self._buffer = self._buffer or await self.stream.receive(), b""
            return piece
        piece = await self._read_at_most(self._length) if self._length else b""
        self._length -= len(piece)
        return piece

    async def _read_chunk_piece(self) -> bytes:
        if not self._chunk_left:
            line = await self._read_through(b"\r\n")
            if line == b"\r\n":  # It ends the chunk before.
                line = await self._read_through(b"\r\n")
            size = _CHUNK_SIZE.match(line)
            if size is None:
                raise ConnectionError("the reply's chunks are malformed")
            self._chunk_left = int(size[0], 16)
        if not self._chunk_left:
            while await self._read_through(b"\r\n") != b"\r\n":
                pass  # A trailer is of no use.
            self._length = 0
            return b""
        piece = await self._read_at_most(self._chunk_left)
        self._chunk_left -= len(piece)
        return piece

    async def _read_at_most(self, size: int) -> bytes:
        data = self._buffer or _some(await self.stream.receive())
        self._buffer = data[size:]
        return data[:size]

    async def _read_through(self, end: bytes) -> bytes:
        data = self._buffer
        while (at := data.find(end)) < 0:
            if len(data) > _MAX_HEAD_BYTES:
                raise ConnectionError("the reply is not HTTP")
            data += _some(await self.stream.receive())
        at += len(end)
        self._buffer = data[at:]
        return data[:at]


def _some(data: bytes) -> bytes:
    if not data:
        raise ConnectionError("the connection was closed before the reply had ended")
    return data


def header(head: bytes, name: str) -> str:
    """Returns the value of a header that is named in lower case, or "" if there is none."""
    start = head.lower().find(f"\r\n{name}:".encode())
    if start < 0:
        return ""
    return head[start + len(name) + 3 : head.index(b"\r\n", start + 2)].strip().decode("latin-1")
