"""A client for each test, and a proxy that loses what it is told to."""

import contextlib
import os
import secrets
import select
import socket
import ssl
import threading
import time
import unittest
from collections.abc import Callable
from urllib.parse import urlsplit

from loam import Client

PATIENCE = 60

_BAD_GATEWAY = b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


def server_url() -> str:
    return os.environ.get("LOAM_SERVER", "http://127.0.0.1:7373")


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("the condition never held")
        time.sleep(0.01)


class ServerTest(unittest.TestCase):
    """Each test keeps beneath its own top-level name, self.top."""

    def setUp(self) -> None:
        self.db = self.connect(server_url())
        self.top = "test-" + secrets.token_hex(8)
        self.addCleanup(self.db.delete, self.top)

    def connect(self, *urls: str, timeout: float = PATIENCE) -> Client:
        client = Client(urls, timeout=timeout)
        self.addCleanup(client.close)
        return client

    def proxy(self, tls: ssl.SSLContext | None = None) -> "Proxy":
        proxy = Proxy(tls)
        self.addCleanup(proxy.close)
        return proxy


class Proxy:
    def __init__(self, tls: ssl.SSLContext | None) -> None:
        self._tls = tls
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets: list[socket.socket] = []
        self.port: int = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.sent_bytes = 0
        self.connection_count = 0
        self.on_reply: Callable[[], None] | None = None
        """Called once, in place of passing on the next reply."""
        self.bad_gateways = 0
        """How many of the next replies become a 502, as if the server had hung up."""
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        while self._sockets:
            _hang_up(self._sockets.pop())

    def close(self) -> None:
        _hang_up(self._listener)
        self.cut()

    def _accept(self) -> None:
        server = urlsplit(server_url())
        while self._listener.fileno() >= 0:
            with contextlib.suppress(OSError):
                client, _ = self._listener.accept()
                if self._tls is not None:
                    client = self._tls.wrap_socket(client, server_side=True)
                upstream = socket.create_connection((server.hostname, server.port or 80))
                self.connection_count += 1
                self._sockets += [client, upstream]
                threading.Thread(target=self._pass, args=(client, upstream), daemon=True).start()

    def _pass(self, client: socket.socket, upstream: socket.socket) -> None:
        with contextlib.suppress(OSError, ValueError):
            while True:
                source = select.select([client, upstream], [], [])[0][0]
                data = source.recv(1 << 16)
                if not data:
                    break
                if source is upstream and self.on_reply is not None:
                    fault, self.on_reply = self.on_reply, None
                    fault()
                    break
                if source is upstream and self.bad_gateways > 0:
                    self.bad_gateways -= 1
                    client.sendall(_BAD_GATEWAY)
                    break
                if source is client:
                    self.sent_bytes += len(data)
                (client if source is upstream else upstream).sendall(data)
        _hang_up(client)
        _hang_up(upstream)


def _hang_up(sock: socket.socket) -> None:
    with contextlib.suppress(OSError), sock:
        sock.shutdown(socket.SHUT_RDWR)
