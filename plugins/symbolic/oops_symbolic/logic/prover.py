"""Works on all the theorems at once, and on the lighter goals that they have been reduced to."""

from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import islice

from attrs import define, field

from oops_search import LAST_BITS, Case, Inquiry, Learner, Workers
from oops_symbolic.logic.checker import Formula, match
from oops_symbolic.logic.detachment import THEOREM
from oops_symbolic.logic.exercises import exercises
from oops_symbolic.logic.formulas import is_tautology, renamed, substituted
from oops_symbolic.logic.goals import JOURNAL_ROOM, UNREDUCED, goals_of, weight_of
from oops_symbolic.logic.lemmas import DOMAIN, LANGUAGE, Proof, Shelf

FIRST_BITS = 18
"""A phase of this length takes about as long as setting it up."""
LIFTS = ("ax1 {} D", "ax2 ax1 {} D D", "ax2 ax1 ax2 D D ax2 ax1 {} D D D")
"""For a rule of 0, 1 or 2 premises: the same with one more hypothesis on each and on the result."""
RELEARN = 1 / 10
STUCK_BITS, EXERCISES = 25, 150


@define(eq=False)
class Goal:
    """It follows from the lemma called `rule`, once the `premises` are proved."""

    formula: Formula
    rule: str = ""
    premises: list["Goal"] = field(factory=list)
    cost: int = UNREDUCED
    """See `Goals.bars`. It is 0 once the goal is proved, by the rule alone."""


@define
class Step:
    """The best that a phase has found for a goal."""

    cost: int
    proof: Proof
    program: str
    depth: int
    premises: list[Formula]


class Prover:
    def __init__(self, formulas: Iterable[Formula], learner: Learner, workers: Workers) -> None:
        self.learner = learner
        self.workers = workers
        self.shelf = Shelf(learner, workers)
        self.goals: dict[Formula, Goal] = {}
        self.theorems = [self._goal(formula) for formula in formulas]
        self.exercises = exercises(workers.check)
        self.practice: list[Goal] = []

    def search(self, on_change: Callable[[], None]) -> None:
        """T doubles until a phase brings something, and starts afresh with what has been gained."""
        while any(goal.cost for goal in self.theorems):
            if self.learner.unlearned >= RELEARN:
                self.learner.learn(self.workers.check)
            steps: dict[Goal, Step] = {}
            try:
                self._round(self._open(), steps)
            finally:
                for goal, step in steps.items():
                    self._take(goal, step)
                self._conclude()
                on_change()
                self.learner.commit()

    def _round(self, goals: list[Goal], steps: dict[Goal, Step]) -> None:
        givens, lemmas = self.shelf.offer()
        state, views = goals_of([goal.formula for goal in goals], [goal.cost for goal in goals])
        inquiry = Inquiry(
            self.learner,
            self.workers,
            LANGUAGE,
            "goals",
            [Case(state=[state, lemmas], gives=THEOREM)],
            givens=givens,
            domain=DOMAIN,
            journal=JOURNAL_ROOM,
        )
        for bits in range(FIRST_BITS, LAST_BITS):
            with closing(inquiry.phase(bits)) as finds:
                for found in finds:
                    self.workers.check()
                    proof = self.shelf.proof(found.formula)
                    for view, count in zip(found.journal[::2], found.journal[1::2], strict=True):
                        index, depth = views[view]
                        goal = goals[index]
                        premises = _premises(proof.theorem, count, goal.formula, depth)
                        cost = sum(weight_of(each) ** 2 for each in premises)
                        # The kernel has only sampled the truth table if there are many variables.
                        if cost < state.bars[index] and all(map(is_tautology, premises)):
                            steps[goal] = Step(cost, proof, found.program, depth, premises)
                            state.bars[index] = cost
            if steps or self._practises(bits):
                return

    def _take(self, goal: Goal, step: Step) -> None:
        rule = self.shelf.keep(step.program, step.proof)
        for _ in range(step.depth):
            rule = self.shelf.derive(LIFTS[len(step.premises)].format(rule))
        goal.rule, goal.cost, goal.premises = rule, step.cost, [*map(self._goal, step.premises)]

    def _practises(self, bits: int) -> bool:
        """Take on more exercises if the search is stuck. Each time, it must be for longer."""
        stuck = bits >= STUCK_BITS + len(self.practice) // EXERCISES
        if stuck := stuck and self.learner.learning.reuse:
            self.practice += map(self._goal, islice(self.exercises, EXERCISES))
        return stuck

    def _goal(self, formula: Formula) -> Goal:
        if formula not in self.goals:
            self.goals[formula] = Goal(formula)
        return self.goals[formula]

    def _open(self) -> list[Goal]:
        """The unproved theorems and all that they wait for, with the lightest first."""
        order = [goal for goal in dict.fromkeys(self.theorems + self.practice) if goal.cost]
        seen = set(order)
        for goal in order:
            new = [each for each in dict.fromkeys(goal.premises) if each.cost and each not in seen]
            seen.update(new)
            order += new
        return sorted(order, key=lambda goal: weight_of(goal.formula))

    def _conclude(self) -> None:
        """Detach the premises of each goal that has them all."""
        for goal in self._open():
            if goal.rule and not any(each.cost for each in goal.premises):
                detached = " ".join(f"{each.rule} D" for each in goal.premises)
                goal.rule = self.shelf.derive(f"{goal.rule} {detached}")
                goal.cost, goal.premises = 0, []


def _premises(theorem: Formula, count: int, goal: Formula, depth: int) -> list[Formula]:
    """What is left of a goal, if the theorem meets it under so many of its hypotheses."""
    antecedents, hypotheses, values = [], [], dict[int, Formula]()
    for _ in range(count):
        antecedent, theorem = theorem
        antecedents.append(antecedent)
    for _ in range(depth):
        hypothesis, goal = goal
        hypotheses.append(hypothesis)
    match(theorem, goal, values)
    premises = [substituted(each, values) for each in antecedents]
    for hypothesis in reversed(hypotheses):
        premises = [(hypothesis, each) for each in premises]
    return list(map(renamed, premises))
