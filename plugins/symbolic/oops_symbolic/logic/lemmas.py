"""What has been proved. Each lemma is a solution of the experience, which later proofs call."""

from collections import Counter

import numpy as np
from attrs import frozen

from oops_search import Givens, Learner, Lesson, Node, Workers
from oops_symbolic.logic import checker
from oops_symbolic.logic.checker import AXIOMS, Formula
from oops_symbolic.logic.detachment import MAX_THEOREM, THEOREM, Lemmas
from oops_symbolic.logic.formulas import prefix, spell

DOMAIN, LANGUAGE = "prove", "detachment"
WEIGHT = 24


@frozen(eq=False)
class Proof:
    """A theorem, the `length` of its proof from the axioms, and the premises of its last step."""

    theorem: Formula
    length: int
    premises: "tuple[Proof, Proof] | str"
    """Of an axiom, its number."""

    def detach(self, minor: "Proof") -> "Proof":
        theorem = checker.detach(self.theorem, minor.theorem)
        if theorem is None:
            raise ValueError(f"{spell(minor.theorem)} does not detach from {spell(self.theorem)}")
        return Proof(theorem, 1 + self.length + minor.length, (self, minor))

    def __str__(self) -> str:
        """In D-notation."""
        steps, waiting = [], [self]
        while waiting:
            premises = waiting.pop().premises
            steps.append(premises if isinstance(premises, str) else "D")
            waiting += () if isinstance(premises, str) else premises[::-1]
        return "".join(steps)


class Shelf:
    """`proofs` has every name that a program may use. `best` has the name for each theorem."""

    def __init__(self, learner: Learner, workers: Workers) -> None:
        self.learner = learner
        self.workers = workers
        self.dictionary = learner.experience.dictionary(LANGUAGE)
        self.proofs = {f"ax{n}": Proof(axiom, 1, n) for n, axiom in AXIOMS.items()}
        self.best = {proof.theorem: name for name, proof in self.proofs.items()}
        self.uses = Counter[str]()
        self.cells: list[int] = []
        self.places: dict[str, int] = {}
        self.spent = workers.cost
        for record, _ in learner.recall_stated(DOMAIN):
            self.named(record.program)

    def named(self, name: str) -> Proof:
        if name not in self.proofs:
            tree = self.dictionary.tree(self.dictionary.definitions[name])
            self.proofs[name] = proof = self.proof(tree)
            self.uses.update(tree.names())
            symbols = list(prefix(proof.theorem))
            if len(symbols) <= MAX_THEOREM:
                self.places[name] = len(self.cells)
                self.cells += [len(symbols), *symbols]
            if self.is_news(proof):
                self.best[proof.theorem] = name
        return self.proofs[name]

    def proof(self, tree: Node) -> Proof:
        if not tree.operands:
            return self.named(tree.name)
        major, minor = map(self.proof, tree.operands)
        return major.detach(minor)

    def is_news(self, proof: Proof) -> bool:
        known = self.best.get(proof.theorem)
        return known is None or proof.length < self.proofs[known].length

    def keep(self, program: str, proof: Proof) -> str:
        """The name of the shortest proof of its theorem, which may now be this one."""
        if self.is_news(proof):
            self.named(self.record("lemma", spell(proof.theorem), program, program, proof))
        return self.best[proof.theorem]

    def derive(self, steps: str) -> str:
        return self.keep(program := f"{steps} end", self.proof(self.dictionary.parse(program, ())))

    def record(self, name: str, statement: str, answer: str, program: str, proof: Proof) -> str:
        before, self.spent = self.spent, self.workers.cost
        return self.learner.state(
            name,
            statement,
            answer,
            Lesson(DOMAIN, LANGUAGE, program, "-> theorem*", "calls"),
            bits=2 * proof.length,
            work=proof.length,
            cost=self.spent.since(before),
        )

    def offer(self) -> tuple[Givens, Lemmas]:
        """Short theorems are likeliest, and those that proofs have used."""
        offered = set(self.best.values()) if self.learner.learning.reuse else ()

        def weight(name: str) -> float:
            return (1 + self.uses[name]) / self.cells[self.places[name]] ** 2 * (name in offered)

        tokens = {name: (weight(name), f"{at} lemma end") for name, at in self.places.items()}
        return Givens(THEOREM, tokens, WEIGHT), Lemmas(cells=np.array(self.cells, np.int64))
