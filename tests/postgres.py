"""A real PostgreSQL in a folder of its own, from Debian's package or the path."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil
import psycopg


def find_programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(x).parent for x in found if x), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self):
        self.folder, self.port, self._numbers = tempfile.mkdtemp(), free_port(), count()
        self._as = {"user": "postgres"} if os.geteuid() == 0 else {}  # it refuses to run as root
        if self._as:
            shutil.chown(self.folder, "postgres")
        command = [find_programs() / "initdb", "-U", "gpdial", "-E", "UTF8", "-N", self.folder]
        subprocess.run(command, check=True, capture_output=True, cwd="/", **self._as)
        self.start()

    def url(self, database="postgres"):
        return f"postgresql://gpdial:hush@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := f'test{next(self._numbers)}')}")
        return self.url(name)

    def start(self):
        command = [find_programs() / "postgres", "-D", self.folder, "-p", str(self.port), "-k", ""]
        self.process = None
        for _ in range(600):
            if not self.process or self.process.poll() is not None:  # the old one may linger
                self.process = subprocess.Popen(
                    command, stderr=subprocess.DEVNULL, cwd="/", **self._as
                )
            with suppress(psycopg.OperationalError):
                return psycopg.connect(self.url()).close()
            time.sleep(0.1)
        raise TimeoutError("PostgreSQL did not start.")

    def kill(self):
        main = psutil.Process(self.process.pid)
        for process in [main, *main.children()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def remove(self):
        self.process.send_signal(3)  # its immediate stop
        self.process.wait()
        shutil.rmtree(self.folder)
