"""A real Dask scheduler and workers, as processes of their own on the loopback interface."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.02)
    return result


class Loopback:
    def __enter__(self):
        self.folder, self.processes = tempfile.TemporaryDirectory(), []
        file = Path(self.folder.name, "scheduler.json")
        try:
            self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
            wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        except BaseException:
            self.__exit__()
            raise
        self.address = json.loads(file.read_text())["address"]
        return self

    def __exit__(self, *failure):
        for process in self.processes:
            process.kill()
            process.wait()
        self.folder.cleanup()

    def worker(self, threads=1, **environment):
        """Without a nanny, so that it stays dead if it is killed."""
        options = ["--nthreads", str(threads), "--no-nanny", "--local-directory", self.folder.name]
        return self._start("worker", self.address, *options, **environment)

    def _start(self, *arguments, **environment):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *LOCAL],
            cwd=self.folder.name,
            env=os.environ | environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.processes.append(process)
        return process
