"""A forked child shares nothing with its parent that either could spoil for the other."""

import subprocess
import sys
import textwrap

from .support import PATIENCE, ServerTest

# The children leave through sys.exit, which must not unwind through unittest.
PRELUDE = """
import os, sys, loam
db, top = loam.Client(), sys.argv[1]

def in_child(work=lambda: None):
    child = os.fork()
    if child == 0:
        work()
        sys.exit(0)
    assert os.waitpid(child, 0)[1] == 0
"""


class ForkTest(ServerTest):
    def run_script(self, script: str) -> str:
        command = [sys.executable, "-Bu", "-c", PRELUDE + textwrap.dedent(script), self.top]
        result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_a_child_that_exits_or_returns_ends_no_lease(self) -> None:
        printed = self.run_script("""
            with db.lock(top, "job") as lease:
                in_child(lambda: print(lease.is_held))
                print(lease.is_held, len(db.locks(top)))

            def work(item):
                child = os.fork()
                if child:
                    os.waitpid(child, 0)
                    print(len(db.locks(top)))

            db.append(top, "queue", value=1)
            db.claim(top, "queue", func=work)
        """)
        self.assertEqual(printed, "False\nTrue 1\n1\n")
        self.assertEqual(self.db.locks(self.top), [])

    def test_only_the_process_that_began_a_transaction_commits_it(self) -> None:
        printed = self.run_script("""
            try:
                with db.transaction() as tx:
                    tx.append(top, value=1)
                    in_child(lambda: db.append(top, value=0))
                    if child := os.fork():
                        os.waitpid(child, 0)
            except loam.InvalidError:
                print("refused")
        """)
        self.assertEqual((printed, self.db.get(self.top)), ("refused\n", [0, 1]))

    def test_a_watch_goes_on_in_both_processes(self) -> None:
        printed = self.run_script("""
            with db.watch(top) as watch:
                db.set(top, value=1)
                next(watch)
                in_child()

                def follow():
                    db.set(top, value=2)
                    print(watch.poll(30).changes[0].value)

                in_child(follow)
                print(next(watch).changes[0].value)
        """)
        self.assertEqual(printed, "2\n2\n")
