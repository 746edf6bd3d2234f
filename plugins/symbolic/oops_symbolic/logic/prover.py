"""Works on all the theorems at once, and on the lighter goals that they have been reduced to."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from attrs import define, field

from oops_search import LAST_BITS, Case, Found, Inquiry, Learner, Workers
from oops_symbolic.logic.checker import Formula, match
from oops_symbolic.logic.detachment import THEOREM
from oops_symbolic.logic.formulas import counter_example, renamed, substituted
from oops_symbolic.logic.goals import JOURNAL_ROOM, UNREDUCED, goals_of, weight_of
from oops_symbolic.logic.lemmas import DOMAIN, LANGUAGE, MAX_PROOF, Proof, Shelf

FIRST_BITS = 18
"""A phase of this length takes about as long as setting it up."""
RELEARN = 1 / 10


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
    premises: list[Formula]


class Prover:
    def __init__(self, formulas: Iterable[Formula], learner: Learner, workers: Workers) -> None:
        self.learner = learner
        self.workers = workers
        self.shelf = Shelf(learner, workers)
        self.goals: dict[Formula, Goal] = {}
        self.theorems = [self._goal(formula) for formula in formulas]

    def search(self, on_change: Callable[[], None]) -> None:
        """T doubles until a phase brings something, and starts afresh with what has been gained."""
        while goals := self._open():
            if self.learner.unlearned >= RELEARN:
                self.learner.learn(self.workers.check)
            givens, lemmas = self.shelf.offer()
            state = goals_of([goal.formula for goal in goals], [goal.cost for goal in goals])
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
            steps: dict[Goal, Step] = {}
            try:
                for bits in range(FIRST_BITS, LAST_BITS):
                    with closing(inquiry.phase(bits)) as finds:
                        for found in finds:
                            for index, step in self._steps(found, goals, steps):
                                steps[goals[index]] = step
                                state.bars[index] = step.cost
                    if steps:
                        break
            finally:
                for goal, step in steps.items():
                    goal.rule, goal.cost = self.shelf.keep(step.program, step.proof), step.cost
                    goal.premises = list(map(self._goal, step.premises))
                self._conclude()
                on_change()
                self.learner.commit()
            if __import__("os").environ.get("DBG"):
                print(
                    f"{self.workers.seconds:.1f} bits {bits} goals {len(goals)} steps {len(steps)} lemmas {len(self.shelf.best)} proved {sum(not t.cost for t in self.theorems)} words {len(self.learner.experience.words)} cands {self.workers.effort.candidates}",
                    flush=True,
                )

    def _steps(
        self, found: Found, goals: list[Goal], best: dict[Goal, Step]
    ) -> Iterator[tuple[int, Step]]:
        """Those of a find's claims that hold, and beat the best so far."""
        proof = self.shelf.proof(found.formula)
        for index, count in zip(found.journal[::2], found.journal[1::2], strict=True):
            goal, consequent, antecedents = goals[index], proof.theorem, []
            for _ in range(count):
                antecedent, consequent = consequent
                antecedents.append(antecedent)
            values: dict[int, Formula] = {}
            if match(consequent, goal.formula, values) and proof.length <= MAX_PROOF:
                premises = [renamed(substituted(each, values)) for each in antecedents]
                cost = sum(weight_of(each) ** 2 for each in premises)
                if cost < best.get(goal, goal).cost and all(
                    counter_example(each) is None for each in premises
                ):
                    yield index, Step(cost, proof, found.program, premises)

    def _goal(self, formula: Formula) -> Goal:
        if formula not in self.goals:
            self.goals[formula] = Goal(formula)
        return self.goals[formula]

    def _open(self) -> list[Goal]:
        """The unproved theorems and all that they wait for, with the lightest first."""
        order = [goal for goal in dict.fromkeys(self.theorems) if goal.cost]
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
                proof, program = self.shelf.named(goal.rule), goal.rule
                for each in goal.premises:
                    proof = proof.detach(self.shelf.named(each.rule))
                    program += f" {each.rule} D"
                if proof.length <= MAX_PROOF:
                    goal.rule = self.shelf.keep(f"{program} end", proof)
                    goal.cost, goal.premises = 0, []
