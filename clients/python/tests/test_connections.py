import asyncio
import multiprocessing
import os
import pickle
import socket
import ssl
import subprocess
import tempfile
import threading
from pathlib import Path
from unittest import mock

import loam

from .support import PATIENCE, ServerTest, server_url, wait_until


class FailoverTest(ServerTest):
    def closed_url(self) -> str:
        """The port stays bound, so that no other process can start to listen there."""
        bound = socket.socket()
        self.addCleanup(bound.close)
        bound.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{bound.getsockname()[1]}"

    def test_a_write_whose_reply_is_lost_applies_once_elsewhere(self) -> None:
        proxy = self.proxy()
        proxy.on_reply = proxy.close
        db = self.connect(self.closed_url(), proxy.url, server_url())

        self.assertEqual([db.increment(self.top), db.increment(self.top)], [1, 2])
        self.assertIsNone(proxy.on_reply)

    def test_a_proxy_that_has_lost_its_server_is_asked_again(self) -> None:
        proxy = self.proxy()
        db = self.connect(proxy.url)

        proxy.bad_gateways = 3
        self.assertEqual(db.increment(self.top), 1)
        proxy.bad_gateways = 3
        self.assertEqual(db.get(self.top), 1)

        proxy.bad_gateways = 1000
        hasty = self.connect(proxy.url, timeout=0.3)
        self.assertRaises(loam.OutcomeUnknownError, hasty.increment, self.top)
        self.assertRaises(loam.UnavailableError, hasty.get, self.top)

    def test_refused_differs_from_outcome_unknown(self) -> None:
        self.assertRaises(
            loam.UnavailableError, self.connect(self.closed_url()).increment, self.top
        )
        proxy = self.proxy()
        proxy.on_reply = proxy.close
        db = self.connect(proxy.url, timeout=0.3)

        self.assertRaises(loam.OutcomeUnknownError, db.increment, self.top)
        self.assertRaises(loam.UnavailableError, db.get, self.top)

    def test_a_watch_resumes_where_it_was_cut_off(self) -> None:
        proxy = self.proxy()
        with self.connect(proxy.url).watch(self.top) as watch:
            for i in range(3):
                proxy.cut()
                self.db.set(self.top, "n", value=i)
                event = watch.poll(PATIENCE)
                assert event is not None
                self.assertEqual(event.changes, (loam.Change("put", (self.top, "n"), i),))
            self.assertIsNone(watch.poll(0))
        self.db.delete(self.top, "n")
        with self.db.watch(self.top, after=watch.position) as later:
            self.assertEqual(next(later).changes[0].op, "delete")
            threading.Timer(0.01, later.close).start()
            self.assertEqual(list(later), [])

    def test_a_quiet_watch_keeps_its_position_current(self) -> None:
        with self.db.watch(self.top, "a") as watch, self.db.listen(self.top) as messages:
            self.db.set(self.top, "a", value=1)
            elsewhere = self.db.publish(self.top, "other", value=1)
            wait_until(lambda: messages.position >= elsewhere)
            unread = watch.position

            self.assertLess(unread, next(watch).revision)
            wait_until(lambda: watch.position >= elsewhere)

    def test_tls_checks_the_certificate_and_its_name(self) -> None:
        with tempfile.TemporaryDirectory() as directory:
            pem = Path(directory, "both.pem")
            command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
            command += " -subj /CN=loam -addext subjectAltName=IP:127.0.0.1 -keyout - -out -"
            pem.write_bytes(subprocess.run(command.split(), capture_output=True, check=True).stdout)
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(pem)
            port = self.proxy(tls).port

            with loam.Client(f"https://127.0.0.1:{port}", ca_file=pem) as db:
                self.assertEqual([db.increment(self.top), db.increment(self.top)], [1, 2])
            self.assertEqual(asyncio.run(self.read_once(f"https://127.0.0.1:{port}", pem)), 2)
            for host, trusted in [("127.0.0.1", None), ("localhost", pem)]:
                with self.assertRaisesRegex(loam.UnavailableError, "certificate verify failed"):
                    loam.Client(f"https://{host}:{port}", ca_file=trusted).get(self.top)
                with self.assertRaisesRegex(loam.UnavailableError, "certificate verify failed"):
                    asyncio.run(self.read_once(f"https://{host}:{port}", trusted))

    async def read_once(self, url: str, ca_file: Path | None) -> object:
        async with loam.AsyncClient(url, ca_file=ca_file) as db:
            return await db.get(self.top)

    def test_a_wrong_url_does_not_pass_for_a_missing_key(self) -> None:
        with self.assertRaisesRegex(loam.InvalidError, "check the URL"):
            self.connect(server_url() + "/wrong").get(self.top)


class PickleTest(ServerTest):
    def test_a_client_that_has_connected_goes_to_another_process(self) -> None:
        self.db.set(self.top, value=1)
        with multiprocessing.get_context("spawn").Pool(1) as processes:
            self.assertEqual(processes.apply(self.db.increment, [self.top]), 2)

    def test_a_copy_keeps_the_settings_wherever_it_is_loaded(self) -> None:
        self.db.set(self.top, value=0.5)
        pickled = pickle.dumps(loam.Client(parse_float=str))
        with mock.patch.dict(os.environ, clear=True), pickle.loads(pickled) as copy:
            self.assertEqual(copy.get(self.top), "0.5")


class DiscoveryTest(ServerTest):
    def test_the_config_file_names_the_server_and_its_token_stays_with_it(self) -> None:
        token = os.environ.get("LOAM_TOKEN") or Path(os.environ["LOAM_STORE"], "token").read_text()
        url, other = server_url(), self.proxy().url
        with tempfile.TemporaryDirectory() as home:
            config = Path(home, ".config/loam/config")
            config.parent.mkdir(parents=True)
            config.write_text(f"# mine\nserver = '{url}'\nLOAM_TOKEN_FILE = secret\n")
            config.with_name("secret").write_text(token)
            with mock.patch.dict(os.environ, {"HOME": home}, clear=True):
                self.assertEqual(loam.Client().increment(self.top), 1)
                self.assertRaises(loam.DeniedError, loam.Client(other).get, self.top)
                config.write_text("tokn = hunter2")
                with self.assertRaisesRegex(loam.InvalidError, "line 1") as refusal:
                    loam.Client()
                self.assertNotIn("hunter2", str(refusal.exception))

    def test_bad_settings_are_refused(self) -> None:
        for url in ["", "ftp://localhost", "http://me:secret@localhost", "localhost:port"]:
            self.assertRaises(loam.InvalidError, loam.Client, url)
        self.assertRaises(loam.InvalidError, loam.Client, token="a\r\nb: c")
        self.assertRaises(loam.DeniedError, loam.Client(token="wrong").get, self.top)
