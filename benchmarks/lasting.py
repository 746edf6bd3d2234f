"""Long runs: kills, a cluster against threads, large clusters in simulation, and memory.

    python benchmarks/lasting.py [PART[=SIZE] ...]

Run it on a quiet machine. It prints a table. The size is the count of `kills` (50), the seconds of
`throughput` (60), the seconds that `simulation` records (30), or the minutes of `memory` (20).
"""

import heapq
import json
import random
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

import psutil

from oops_search import Settings, Shortcuts, show
from oops_search.search.agenda import Agenda
from oops_search.search.cluster.dealing import Dealer, Errand
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.settings import Effort
from oops_search.search.tree import Candidate, Slice, Tree
from paper import REGISTRY, command, loader

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from loopback import Loopback

DAY = 86_400
SPY = """
import sys, time
from oops_search import cli
from oops_search.search.agenda import Agenda
from oops_search.search.levin import Workers

log, phase, finish = open(sys.argv.pop(1), "w", buffering=1), Workers.phase, Agenda.finish

def logged_phase(workers, tree, t):
    log.name_ = f"{workers.task}/{tree.digest()}/{t}"
    log.write(f"{time.time()} {log.name_} 0\\n")
    return phase(workers, tree, t)

def logged_finish(agenda, *result):
    finish(agenda, *result)
    log.write(f"{time.time()} {log.name_} {agenda.steps}\\n")

Workers.phase, Agenda.finish = logged_phase, logged_finish
cli.main()
"""
"""The command, with a log of when it has done how many steps of which phase."""


def life(sequence, folder, seconds=None):
    """Train until killed. Gives the programs if it ends first, what it has said, and its log."""
    log, started = folder / "log", time.time()
    log.write_text("")
    line = [sys.executable, "-c", SPY, log, "train", sequence, "--experience", folder / "kept.db"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*line, "--json"], **pipes) as process:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=seconds)
        process.kill()
        output, said = process.communicate()
    assert process.returncode in (0, -9), said
    stages = json.loads(output)["stages"] if process.returncode == 0 else ()
    rows = (row.split() for row in log.read_text().split("\n")[:-1])
    trace = [(float(when) - started, name, int(steps)) for when, name, steps in rows]
    return [(s["name"], s["program"], s["found_as"], s["general"]) for s in stages], said, trace


def stored(folder):
    """Each problem's solver. It reads a copy, so that the next run finds what the kill has left."""
    with tempfile.TemporaryDirectory() as copy:
        path = Path(shutil.copytree(folder, Path(copy, "copy")), "kept.db")
        with closing(sqlite3.connect(path)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            if not path.stat().st_size:
                return {}
            sizes = dict(db.execute("SELECT name, size FROM solutions"))
        solutions = show(path)["solutions"]
        return {
            s["name"]: (s["status"] == "solved", sizes[s["name"]], s["program"]) for s in solutions
        }


def kills(wanted=50):
    rng, killed, trainings, redone, unbroken = random.Random(0), 0, 0, [], {}
    while killed < wanted:
        sequence = ("recursion", "paper")[trainings % 2]
        if sequence not in unbroken:
            with tempfile.TemporaryDirectory() as folder:
                programs, _, trace = life(sequence, Path(folder))
                order = {name: n for n, name in enumerate(dict.fromkeys(row[1] for row in trace))}
                unbroken[sequence] = programs, stored(Path(folder)), order
        expected, solutions, order = unbroken[sequence]
        with tempfile.TemporaryDirectory() as folder:
            programs, furthest, before = [], None, {}
            while not programs:
                seconds = rng.uniform(0.2, 7) if killed < wanted else None
                programs, said, trace = life(sequence, Path(folder), seconds)
                killed += not programs
                now = stored(Path(folder))
                assert all(now[name][:2] >= old[:2] for name, old in before.items())
                for name, size in re.findall(r"^(\S+):(\d+)  .*\(P = ", said, re.MULTILINE):
                    assert now[name][1] >= int(size), "a reported solver is lost"
                assert all(name in order for _, name, _ in trace), "it has taken another path"
                places = [(when, (order[name], steps)) for when, name, steps in trace]
                if furthest and places:
                    redone.append(next((t for t, at in places if at >= furthest), places[-1][0]))
                furthest = max([furthest or (0, 0), *(at for _, at in places)])
                before = now
            assert (programs, now) == (expected, solutions)
        trainings += 1
    yield f"{killed} kills in {trainings} trainings", "nothing lost or damaged; the same programs"
    yield (
        "From a restart to the furthest point before it",
        f"{statistics.median(redone):.1f} s in the median, and at most {max(redone):.1f} s",
    )


def tree_of(problem, sizes):
    cases = [REGISTRY.problems[problem].task(size) for size in sizes]
    return Tree(loader(problem), cases, Shortcuts())


@contextmanager
def two_workers():
    with Loopback() as cluster:
        cluster.worker(), cluster.worker()
        with Workers(Settings(cluster=cluster.address)) as workers:
            workers.long_run = float("inf")
            # Both have their kernel by the end of this.
            list(workers.phase(tree_of("ones-twos", [4, 5]), 2.0**42))
            yield cluster, workers


def throughput(seconds=60):
    def search(workers, is_last):
        tree, found, begun = tree_of("ones-twos", [4, 5]), [], workers.cost
        phases = workers.phases(1000)
        while True:
            phase = next(phases)
            found += workers.phase(tree, phase)
            if is_last(phase, cost := workers.cost.since(begun)):
                return phase, found, cost

    with Workers(Settings(jobs=2)) as workers:
        last, expected, local = search(workers, lambda _, cost: cost.seconds >= seconds)
    with two_workers() as (_, workers):
        _, found, remote = search(workers, lambda phase, _: phase == last)
    assert (found, remote.candidates) == (expected, local.candidates)
    yield (
        "Two one-thread workers against two threads",
        f"{remote.seconds:.1f} s against {local.seconds:.1f} s: "
        f"{local.seconds / remote.seconds:.0%}, and the same {len(found):,} solvers in order",
    )


def record(seconds):
    """For each phase, its subtrees in small pieces: the time of each, and the routes it leaves."""
    tree, phases = tree_of("hanoi", [3, 1, 2]), []
    memory, _, started = tree.workspace(), tree.engine.kernel, time.thread_time()

    def timed(phase, route):
        before = time.thread_time()
        rest = tree.explore(memory, phase, route, 5000).rest
        return time.thread_time() - before, rest

    while time.thread_time() - started < seconds / 2:
        pieces, routes = {}, [()]
        while routes:
            route, phase = heapq.heappop(routes), 2.0 ** (34 + len(phases))
            # The better of two tries: stretching would turn a moment's noise into a minute.
            pieces[route] = _, rest = min(timed(phase, route), timed(phase, route))
            for each in rest:
                heapq.heappush(routes, each)
        phases.append(pieces)
    return phases


def errand_cost():
    """With the shortest errands: the CPU of the client and the scheduler, and the round trip."""
    errands, deal = count(), Dealer.deal

    def at_once(*situation):
        if errand := deal(*situation):
            next(errands)
        return errand and Errand(errand.routes, 0, 1)

    with two_workers() as (cluster, workers), patch.object(Dealer, "deal", at_once):
        processes = [psutil.Process(), psutil.Process(cluster.scheduler.pid)]
        before, started = sum(sum(p.cpu_times()[:2]) for p in processes), perf_counter()
        with suppress(TimeUp), workers.limited(5):
            list(workers.phase(tree_of("hanoi", [3, 1, 2]), 2.0**50))
        cpu, done = sum(sum(p.cpu_times()[:2]) for p in processes) - before, next(errands)
        return cpu / done, 2 * (perf_counter() - started) / done


def simulate(pieces, scale, threads, cpu, trip, answer=None):
    """The time of one phase, with the real agenda and dealing. Errands queue for the scheduler."""
    agenda, idle, now, scheduler, events, order = Agenda(Effort()), threads, 0, 0, [], count()
    dealer, busy = Dealer(agenda), 0

    def explore(route, quota):
        nonlocal busy
        cost, rest = pieces[route]
        busy += cost * scale
        return Slice([Candidate(route, (), 1, None, ())] if route == answer else [], rest, {})

    def clock():
        return busy

    while not (agenda.closed or agenda.ready):
        while idle and (errand := dealer.deal(idle, threads, now)):
            idle, scheduler, busy = idle - 1, max(scheduler, now) + cpu, 0
            result = errand.run(explore, clock)
            heapq.heappush(events, (scheduler + busy + trip, next(order), errand, result))
        now, _, errand, result = heapq.heappop(events)
        dealer.settle(errand, result)
        idle += 1
    return now


def efficiency(phases, threads, cpu, trip):
    """The last recorded phase is stretched for the later ones. The answer is in mid-phase."""

    def length(pieces):
        return sum(cost for cost, _ in pieces.values())

    last, scale = phases[-1], DAY / 1.5 / length(phases[-1])
    spent, half = 0, length(last) / 2
    answer = next(route for route, (cost, _) in last.items() if (spent := spent + cost) >= half)
    work, wall = spent * scale, simulate(last, scale, threads, cpu, trip, answer)
    stretched = [(last, scale / 2**k) for k in range(1, int(scale).bit_length() - 1)]
    for pieces, factor in [*stretched, *((pieces, 1) for pieces in phases)]:
        work += length(pieces) * factor
        wall += simulate(pieces, factor, threads, cpu, trip)
    return work, wall


def simulation(seconds=30):
    phases, (cpu, trip) = record(seconds), errand_cost()
    costs = [cost for cost, _ in phases[-1].values()]
    yield "The longest piece of a phase, which is one program", f"{max(costs) / sum(costs):.2%}"
    yield "One errand", f"{cpu * 1e3:.1f} ms of CPU; {trip * 1e3:.0f} ms there and back"
    for threads in (64, 1024):
        work, wall = efficiency(phases, threads, cpu, trip)
        yield (
            f"Simulated: {threads:,} workers on {work / 3600:.0f} core-hours",
            f"{wall:.0f} s: {work / threads / wall:.0%}, from {len(phases[-1]):,} subtree times",
        )


def memory(minutes=20):
    noise = " ".join(map(str, random.Random(0).sample(range(1000), 20)))
    command("solve", "1 4 9 16 25 36 49 64")
    with tempfile.TemporaryDirectory() as folder:
        options = ["--time", "1d", "--experience", f"{folder}/kept.db"]
        line = [sys.executable, "-m", "oops_search", "solve", noise, *options]
        with subprocess.Popen(line, stderr=subprocess.DEVNULL) as process:
            sizes = []
            for part in (0.1, 0.9):
                time.sleep(60 * minutes * part)
                assert process.poll() is None
                sizes.append(psutil.Process(process.pid).memory_info().rss / 2**20)
            process.kill()
    early, late = sizes
    yield (
        f"Memory of `solve` after {minutes:g} minutes, against {minutes / 10:g}",
        f"{late:.0f} MB against {early:.0f} MB: {late / early - 1:+.1%}",
    )


PARTS = {part.__name__: part for part in (kills, throughput, simulation, memory)}

if __name__ == "__main__":
    chosen = [argument.split("=") for argument in sys.argv[1:] or PARTS]
    if not PARTS.keys() >= {name for name, *_ in chosen}:
        sys.exit(f"{__doc__}\nThe parts: {', '.join(PARTS)}")
    for name, *size in chosen:
        for what, figure in PARTS[name](*map(float, size)):
            print(f"| {what} | {figure} |", flush=True)
