"""A dataset and its archive in a folder to serve, and the client that reads them."""

import contextlib
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import servers

ARGUMENT, NOT_FOUND, CORRUPT, UNSUPPORTED, IO, STALE = 1, 2, 6, 7, 8, 12
READS = ("whole", "sparse", "steps", "batch", "verify")

servers.forget_surroundings()


class Client:
    def __init__(self, **environment):
        self.process = subprocess.Popen(
            [os.environ["CLIENT"]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env={**os.environ, **environment},
        )

    def ask(self, line):
        print(line, file=self.process.stdin, flush=True)
        status, message = self.process.stdout.readline().split(" ", 1)
        return int(status), message.strip()

    def does(self, *lines):
        for line in lines:
            answer = self.ask(line)
            assert answer == (0, ""), (line, answer)

    def fails(self, line, status, *words):
        answer = self.ask(line)
        assert answer[0] == status and all(word in answer[1] for word in words), (line, answer)
        return answer[1]

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0


def tuff(*arguments):
    command = [os.environ["TUFF"], *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=200)


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.lasting = contextlib.ExitStack()
        cls.addClassCleanup(cls.lasting.close)
        cls.root = cls.new_folder()
        with contextlib.closing(Client()) as writer:
            writer.does(f"write {cls.root}/run.tuff")
        packed = tuff("pack", cls.root / "run.tuff", cls.root / "run.zip")
        assert packed.returncode == 0, packed.stderr

    @classmethod
    def new_folder(cls):
        return Path(cls.lasting.enter_context(tempfile.TemporaryDirectory()))

    def client(self, **environment):
        client = Client(**environment)
        self.addCleanup(client.close)
        return client

    def faulty(self):
        server = servers.Faulty(self.root)
        self.addCleanup(server.server_close)
        return server
