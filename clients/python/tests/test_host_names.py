"""The system resolves no name here: each stands for the test's server on loopback."""

import os
import socket
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import loam

from .support import ServerTest, server_url


class HostNameTest(ServerTest):
    def test_a_name_may_have_an_underscore(self) -> None:
        port = urlsplit(server_url()).port
        loopback = socket.getaddrinfo("127.0.0.1", port, type=socket.SOCK_STREAM)
        token = os.environ.get("LOAM_TOKEN") or Path(os.environ["LOAM_STORE"], "token").read_text()
        db = loam.Client(f"http://loam_db:{port}", token=token.strip())
        with db, mock.patch("socket.getaddrinfo", return_value=loopback) as resolver:
            self.assertEqual(db.increment(self.top), 1)
        self.assertEqual(resolver.call_args.args[:2], ("loam_db", port))
