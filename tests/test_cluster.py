"""Searches on a real Dask cluster, whose workers and scheduler come and go."""

import logging
import shutil
import signal
import socket
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, get_task_stream

import oops_hanoi
from loopback import Loopback, wait_until
from oops_search import Case, InputError, Prior, Registry, Settings, Shortcuts, Targets, train
from oops_search.machine.machine import Store
from oops_search.search import targets
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.loader import Loader
from oops_search.search.tree import Tree
from support import CLASSIC, TYPED, loader_for, oops_json, task

STRINGS = Prior(boost=["c1", "c2", "by2", "dec", "boostq"])
PHASE = 4e11
PLUGIN = """
from __future__ import annotations
from oops_search import InstructionSet, State, hookimpl
tiny = InstructionSet("tiny", typed=True, constants={1: 10})

class Tally(State):
    total: int

def making(factor):
    @tiny(weight=10)
    def scramble(a: int, b: int, tally: Tally) -> int:
        tally.total += 1
        return (factor * a + b + tally.total) % 11

total = making(7)

@hookimpl
def oops_instruction_sets():
    return [tiny]
"""


def strings():
    return Tree(loader_for(CLASSIC, "string", prior=STRINGS), [task("ones-twos", 1)], Shortcuts())


def search(tree, phase, **settings):
    with Workers(Settings(**settings)) as workers:
        return list(workers.phase(tree, phase)), workers.effort.candidates


@pytest.fixture(scope="module")
def expected():
    return search(strings(), PHASE)


@pytest.fixture(scope="module")
def cluster():
    with Loopback() as cluster:
        cluster.worker(), cluster.worker(threads=2)
        with Client(cluster.address, set_as_default=False) as cluster.client:
            cluster.client.wait_for_workers(2, timeout=120)
            yield cluster


def tasks(stream, kind):
    """How many of a kind each worker has done."""
    return Counter(each["worker"] for each in stream.data if f"oops-{kind}-" in each["key"])


def test_workers_find_what_threads_find_and_leave_nothing_behind(cluster, expected):
    with get_task_stream(cluster.client) as stream:
        assert search(strings(), PHASE, cluster=cluster.client) == expected
    assert len(expected[0]) > 100
    assert tasks(stream, "search").total() > 3
    assert set(tasks(stream, "prepare").values()) == {1}
    wait_until(lambda: not any(cluster.client.has_what().values()))


def test_a_command_takes_an_address(cluster):
    command = ["solve", "1 1 2 5 14 42 132 429 1430 4862"]
    with get_task_stream(cluster.client) as stream:
        code, result = oops_json(*command, "--cluster", cluster.address)
    assert (code, result["program"]) == (0, oops_json(*command)[1]["program"])
    assert tasks(stream, "search")


def test_a_plugin_file_is_sent_with_its_closures(cluster, tmp_path):
    (tmp_path / "tiny.py").write_text(PLUGIN)
    registry = Registry([tmp_path / "tiny.py"])
    (tmp_path / "tiny.py").unlink()
    engine = registry.engine(language := registry.language("tiny"), [])
    store = Store.of(language)
    loader = Loader(engine, registry.verifiers["output"], store, store.free)
    tree = Tree(loader, [Case([3], 5), Case([4], 2)], Shortcuts())
    found, _ = search(tree, 1e8, cluster=cluster.client)
    assert found == search(tree, 1e8)[0] != []


def test_a_table_is_sent_once_and_then_its_changes(cluster):
    rows = np.random.default_rng(0).integers(0, 3, (5000, 7)).tolist()

    def first_hits(**settings):
        wanted, cases = Targets.of(rows), [Case([n], steps=2000) for n in range(7)]
        tree = Tree(loader_for(TYPED, "targets"), cases, Shortcuts(50), 7, targets.JOURNAL_ROOM)
        wanted.configure(tree.memory)
        hits, counts = [], []
        with Workers(Settings(**settings)) as workers:
            for _ in range(2):
                with get_task_stream(cluster.client) as stream:
                    tree.finished, found = None, []
                    for found_one in workers.phase(tree, 2**28):
                        found.append(found_one)
                        for hit in wanted.hits(found_one.journal):
                            hits.append((found_one.tokens, hit.row))
                            wanted.retire(hit.row)
                sent = [each["nbytes"] for each in stream.data if "oops-data-" in each["key"]]
                counts.append((len(found), sum(sent)))
        return hits, counts

    hits, ((_, at_first), (found_again, then)) = first_hits(cluster=cluster.client)
    assert hits == first_hits()[0] != []
    assert found_again == 0
    assert then < at_first / 20


def test_an_endless_program_is_called_off(cluster):
    tree = Tree(loader_for(CLASSIC, "hanoi", "ip2ds up pip"), [task("hanoi", 3)], Shortcuts())

    def busy():
        return any(cluster.client.run(lambda dask_worker: len(dask_worker.active_keys)).values())

    def stop_once_running(progress):
        if progress.phase and busy():
            raise TimeUp

    with Workers(Settings(cluster=cluster.client), stop_once_running) as workers:
        with pytest.raises(TimeUp):
            list(workers.phase(tree, 1e30))
        wait_until(lambda: not busy())


def test_workers_that_differ_or_die_and_a_scheduler_that_is_lost(expected, tmp_path, caplog):
    caplog.set_level(logging.INFO, "oops_search")
    edited = Path(shutil.copytree(Path(oops_hanoi.__file__).parent, tmp_path / "oops_hanoi"))
    source = (edited / "__init__.py").read_text()
    (edited / "__init__.py").write_text(source.replace("target >= 1", "target >= 2"))

    with Loopback() as cluster:
        settings = Settings(cluster=cluster.address)
        cluster.worker(PYTHONPATH=str(tmp_path))
        with pytest.raises(InputError, match=r"127.0.0.1.* different code for the plugin 'hanoi'"):
            train("paper", settings)

        doomed, found = cluster.worker(), []
        with Client(cluster.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            with Workers(settings) as workers:
                for candidate in workers.phase(strings(), PHASE):
                    if not found:
                        # It cannot finish the phase now, and dies once another has joined.
                        doomed.send_signal(signal.SIGSTOP)
                        cluster.worker()
                        client.wait_for_workers(3, timeout=120)
                        doomed.kill()
                    found.append(candidate)
        assert (found, workers.effort.candidates) == expected
        assert "Left out: the worker" in caplog.text and "has left" in caplog.text

        lost = pytest.raises(InputError, match=f"scheduler at {cluster.address} has been lost")
        with lost, Workers(settings) as workers, closing(workers.phase(strings(), PHASE)) as phase:
            for _ in phase:
                cluster.scheduler.kill()
    (kept,) = (record.kept for record in caplog.records if hasattr(record, "kept"))
    found, rest = search(strings(), PHASE, experience=kept)
    assert (found, workers.effort.candidates + rest) == expected
    assert 0 < rest < expected[1]


def test_a_worker_without_the_product_is_refused_and_lives(tmp_path):
    (tmp_path / "oops_search.py").write_text("raise ImportError('not installed')")
    with Loopback() as cluster:
        worker = cluster.worker(PYTHONPATH=str(tmp_path))
        with pytest.raises(InputError, match="cannot run oops-search: not installed"):
            search(strings(), PHASE, cluster=cluster.address)
        assert worker.poll() is None


def test_an_address_that_is_no_scheduler_is_refused(monkeypatch):
    monkeypatch.setattr("oops_search.search.cluster.client.CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{deaf.getsockname()[1]}", "pigeon://127.0.0.1:1", ""):
            with pytest.raises(InputError, match="scheduler"):
                train("factorial", Settings(cluster=address))
