"""Throwaway servers on loopback. `python -m tests.servers COMMAND` runs a command with DATABASE_URL set to one."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, *, durable=False):
        self._durable = durable  # against a power cut. A test can only stop the server, but a benchmark must pay for it

    @staticmethod
    def programs():
        """The folder of the server's programs, which Debian keeps off the PATH."""
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        return Path(found).resolve().parent if found else None

    def __enter__(self):
        self.folder, self.port, self.password = Path(tempfile.mkdtemp()), free_port(), secrets.token_hex(8)
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        (self.folder / "password").write_text(self.password)
        if self._user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self._user)
        self._call(
            "initdb", "-U", "postgres", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--locale=C", "-N"
        )
        self.start()
        return self

    def __exit__(self, *details):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def url(self, database="postgres"):
        return f"postgres://postgres:{self.password}@127.0.0.1:{self.port}/{database}"

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        options += "" if self._durable else " -c fsync=off"
        self._call("pg_ctl", "start", "-w", "-l", "log", "-o", options)

    def stop(self):
        """As in a crash: connections are cut, and the next start has to recover."""
        self._call("pg_ctl", "stop", "-w", "-m", "immediate")

    def _call(self, program, *arguments):
        command = [self.programs() / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


class Redis:
    def __enter__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()
        return self

    def __exit__(self, *details):
        self.stop()

    def start(self):
        """Always empty: nothing is saved."""
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        # A test freezes it, and the kernel hangs up on an orphaned process group that has a frozen member.
        self.process = subprocess.Popen(
            command, cwd=tempfile.gettempdir(), stdout=subprocess.DEVNULL, start_new_session=True
        )
        for _ in range(600):
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)
        raise RuntimeError("Redis did not start.")

    def stop(self):
        self.process.kill()
        self.process.wait()


if __name__ == "__main__":
    if not Postgres.programs():
        sys.exit("PostgreSQL's server programs are not installed.")
    with Postgres() as postgres:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": postgres.url()})
    sys.exit(status)
