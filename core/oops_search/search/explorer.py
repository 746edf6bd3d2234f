"""The depth-first search of one subtree in one phase. It is compiled, unless debugging."""

from oops_search.kernel.layout import SNAPSHOTS, Backtracker
from oops_search.machine.interpreter import RUNNING, SOLVED, UNDECIDED, WANTS_TOKEN, Interpreter
from oops_search.machine.parts import Clock, Code, Journal
from oops_search.machine.state import Cells, Reals, State, path, shared, table

MAX_STEPS = 2.0**62
EXHAUSTED, PAUSED, FOUND = range(3)


class Counters(State):
    """The fields of `Effort`, for the current call."""

    candidates: int = shared()
    steps: int = shared()
    cut_startup: int = shared()
    cut_one_case: int = shared()
    cut_feed: int = shared()
    cut_lookahead: int = shared()
    cut_equal: int = shared()


class Budget(State):
    """Levin's rule, with a start-up charge t0: a prefix of probability P has P * T - t0 steps."""

    clock: Clock
    phase: float = shared()
    startup: int = shared()

    def steps(self, p: float) -> int:
        return int(min(p * self.phase, MAX_STEPS)) - self.startup

    def affords(self, p: float) -> bool:
        return p * self.phase >= self.clock.t + self.startup

    def need(self, p: float) -> float:
        """The least multiple of this probability that could pay for the steps so far."""
        return (self.clock.t + self.startup) / (p * self.phase)

    def lasts(self, p: float) -> bool:
        """Whether this probability could pay for the steps so far if there were no charge."""
        return self.startup > 0 and p * self.phase >= self.clock.t


class Growth(State):
    """Says which tokens may come next, and how probable each makes the program."""

    code: Code
    budget: Budget
    counters: Counters
    choices: Cells = table()
    chances: Reals = table()
    """The children of all the prefixes on the path, one prefix after another."""

    def branch(self, p: float, top: int) -> int:
        """List from `top` the children that the budget allows, and return the new top."""
        raise NotImplementedError

    def append(self, choice: int) -> None:
        """Write a child's token."""
        raise NotImplementedError

    def last(self) -> int:
        """The address of the latest token."""
        raise NotImplementedError


class Cases(State):
    """Runs the prefix on one case after another."""

    machine: Interpreter
    undo: Backtracker
    counters: Counters
    count: int = shared()
    decisive: int = shared()
    """So many cases must be solved outright. A later one may overflow; exact replay settles it."""
    bar: int = shared()
    """A program that fails is still reported if it has solved so many cases, or has a journal."""
    journal: Journal
    current: int = path()

    def run(self) -> int:
        clock, task = self.machine.clock, self.machine.task
        allowed = clock.limit
        while True:
            outcome = self.machine.run()
            if not self.passes(outcome):
                if outcome != WANTS_TOKEN:
                    self.counters.cut_one_case += self.count - self.current - 1
                return outcome
            self.current += 1
            if self.current == self.count:
                return SOLVED
            self.undo.enter(self.current)
            allowed += task.grace
            clock.limit = min(allowed, clock.t + task.steps)

    def is_notable(self) -> bool:
        return self.current >= self.bar or self.journal.length > 0

    def passes(self, outcome: int) -> bool:
        return outcome == SOLVED or (outcome == UNDECIDED and self.current >= self.decisive)


class Ring(Cases):
    """The published schedule: the unsolved cases take turns, a token each."""

    done: int
    solved: int = path()

    def is_notable(self) -> bool:
        return False

    def run(self) -> int:
        while True:
            outcome = self.machine.attempt()
            if outcome != RUNNING:
                if not self.passes(outcome):
                    return outcome
                self.done = 1
                self.solved += 1
                if self.solved == self.count:
                    return SOLVED
            while True:
                self.current = self.current + 1 if self.current + 1 < self.count else 0
                self.undo.enter(self.current)
                if not self.done:
                    break


class Explorer(State):
    """Runs each prefix within its budget, and branches when it asks for another token."""

    cases: Cases
    growth: Growth
    undo: Backtracker
    clock: Clock
    counters: Counters
    budget: Budget

    probability: float = shared()
    """Of the empty prefix on the way in, and of the latest one on the way out."""
    room: int = shared()
    """How many tokens a program may gain."""
    quota: int = shared()
    """Pause after about so many steps."""
    route: Cells = shared(SNAPSHOTS)
    routed: int = shared()
    """The subtree to search, as a `tree.Route` of this length."""

    depth: int = shared()
    cursors: Cells = shared(SNAPSHOTS)
    stops: Cells = shared(SNAPSHOTS)
    """At each depth, the children still to be tried. They start where those before them stop."""
    outcome: int = shared()
    last: int = shared()
    passed: int = shared()
    noted: int = shared()
    """The length of the journal."""

    def explore(self) -> int:
        clock, counters, growth, undo = self.clock, self.counters, self.growth, self.undo
        p, reason = self.probability, EXHAUSTED
        depth = cursor = stop = 0
        undo.save(0)
        while True:
            before = clock.t
            clock.limit = self.budget.steps(p)
            outcome = self.cases.run()
            counters.steps += clock.t - before
            counters.candidates += 1
            top = growth.branch(p, stop) if outcome == WANTS_TOKEN and depth < self.room else stop
            if top > stop:
                self.cursors[depth], self.stops[depth] = cursor, stop
                cursor, stop = stop, top
                if self.routed:
                    cursor, stop = self.follow_route(depth, cursor, stop)
                depth += 1
                undo.save(depth)
            elif outcome == SOLVED or self.cases.is_notable():
                reason = FOUND
                break
            if counters.steps > self.quota or clock.stopped():
                reason = PAUSED
                break
            while cursor == stop and depth:
                depth -= 1
                cursor, stop = self.cursors[depth], self.stops[depth]
            if not depth:
                break
            undo.restore(depth)
            p = growth.chances[cursor]
            growth.append(growth.choices[cursor])
            cursor += 1

        self.cursors[depth], self.stops[depth] = cursor, stop
        self.depth, self.outcome, self.probability, self.last = depth, outcome, p, growth.last()
        self.passed, self.noted = self.cases.current, self.cases.journal.length
        if self.room:
            undo.restore(0)
        else:
            undo.leave()
        return reason

    def follow_route(self, depth: int, cursor: int, stop: int) -> tuple[int, int]:
        # The way to the subtree has been counted before, and a pause on it would lose the subtree.
        self.counters.steps = self.counters.candidates = 0
        cursor += self.route[depth]
        if depth + 1 < self.routed:
            return cursor, cursor + 1
        self.routed = 0
        return cursor, stop
