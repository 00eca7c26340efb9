import os
import pty
import re
import select
import signal
import time
from pathlib import Path

from support import BQEMU, CommandTest


class Terminal:
    """The command on a pseudo-terminal."""

    def __init__(self, home, *arguments):
        self.pid, self.descriptor = pty.fork()
        if self.pid == 0:
            os.execve(BQEMU, [BQEMU, *arguments], {"HOME": str(home), "TERM": "xterm"})
        self.unread = b""

    def expect(self, pattern, typed=""):
        os.write(self.descriptor, typed.encode())
        deadline = time.monotonic() + 20
        while not (found := re.search(pattern.encode(), self.unread, re.DOTALL)):
            if not select.select([self.descriptor], [], [], max(0, deadline - time.monotonic()))[0]:
                raise AssertionError(f"{pattern!r} is not in {self.unread!r}")
            self.unread += os.read(self.descriptor, 4096)
        self.unread = self.unread[found.end() :]

    def wait_until_it_reads(self):
        """A Ctrl-C between the prompt and the wait for a key would be lost."""
        while Path(f"/proc/{self.pid}/stat").read_text().split()[2] != "S":
            time.sleep(0.01)

    def close(self):
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.descriptor)


class ShellTest(CommandTest):
    def start(self):
        terminal = Terminal(self.folder, "shell", "--dataset=d")
        self.addCleanup(terminal.close)
        terminal.expect("bqemu> ")
        return terminal

    def test_completion_blocks_and_history(self):
        terminal = self.start()
        terminal.expect(
            "CREATE_TABLE.*bqemu> ", "CREATE TABLE orders AS SELECT 'ab' AS customer;\r"
        )
        terminal.expect(r"\.\.\.> ", "IF TRUE THEN SELECT char_le\tcust\t) * 21 FROM d.or\t;\r")
        terminal.expect(r"42 \|.*4 B processed.*bqemu> ", "END IF;\r")
        self.start().expect(r"42 \||Not found: Table bqemu:d.orders", "\x1b[A\r")

    def test_ctrl_c_cancels_and_keeps_the_session(self):
        terminal = self.start()
        terminal.expect("SCRIPT.*bqemu> ", "DECLARE kept INT64 DEFAULT 41;\r")
        terminal.expect(r"\[1\.\d s\] running", "LOOP END LOOP;\r")
        terminal.expect("cancelled.*bqemu> ", "\x03")
        terminal.expect(r"\.\.\.> ", "SELECT oops\r")
        terminal.wait_until_it_reads()
        terminal.expect("bqemu> ", "\x03")
        terminal.expect(r"42 \|", "SELECT kept + 1;\r")

    def test_commands_and_tables_from_a_pipe(self):
        self.write("a.csv", "word\n日本語\nabc\nxyz\n")
        self.write("s.sql", "CREATE TEMP TABLE kept AS FROM t")
        typed = (
            ".load t a.csv\n.tables\n.schema t\n.read s.sql\n.rows 2\nSELECT *\n-- why;\nFROM kept"
        )
        out = self.output("shell", "--dataset=d", stdin=typed)
        for part in (
            "d.t  3 rows",
            "word STRING",
            "| 日本語 |\n| abc    |",
            "3 rows, of which 2 are shown",
        ):
            self.assertIn(part, out)
        self.assertNotIn("\x1b", out)

    def test_every_subcommand_has_an_example(self):
        for command in ("run", "test", "compare", "mock", "shell", "serve"):
            self.assertIn(f"Example:\n  bqemu {command}", self.output(command, "--help"))

    def test_dot_commands_are_part_of_the_session(self):
        self.write("my rows.csv", "n\n41\n")
        lines = """CREATE TEMP TABLE x (n INT64);
                   CREATE TABLE t AS SELECT 1 AS n;
                   .load x "my rows.csv"
                   BEGIN TRANSACTION;
                   .load t my rows.csv
                   ROLLBACK;
                   .tables
                """
        out = self.output("shell", "--dataset=d", stdin=lines)
        self.assertIn("_SESSION.x  1 rows", out)
        self.assertIn("d.t  1 rows", out)
