import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.support import free_port


class Cluster:
    """A Dask scheduler on loopback, with no workers yet."""

    def __init__(self, stack, folder):
        self._stack, self.folder = stack, folder
        port = free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self._start("scheduler", "--port", str(port))

    def add_worker(self, *flags):
        return self._start("worker", self.address, "--nthreads", "1", "--no-nanny", *flags)

    def _start(self, role, *flags):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", role, *flags, *common], cwd=self.folder
        )
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path_factory.mktemp("dask"))
