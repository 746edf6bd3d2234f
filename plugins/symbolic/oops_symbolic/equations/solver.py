"""`equation`: a root in terms of the other symbols, found by search and confirmed by SymPy."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice

import sympy

from oops_search import (
    LAST_BITS,
    Case,
    Found,
    InputError,
    Inquiry,
    Lesson,
    Node,
    Plugin,
    Progress,
    Settings,
)
from oops_symbolic.equations.algebra import LADDER, generic_cases
from oops_symbolic.equations.checking import Checker
from oops_symbolic.equations.forms import CASES, Form, meaning, peeled
from oops_symbolic.expansion import expanded
from oops_symbolic.meanings import Expr
from oops_symbolic.notation import read, spell
from oops_symbolic.running import Formula, Run, running

DOMAIN, LANGUAGE = "equation", "reals"
FIRST_BITS = 12
PRACTICE_BITS = 26
"""If a root is longer than this, the equations of `algebra` are solved first."""


def equation(
    equation: str,
    settings: Settings | None = None,
    *,
    variable: str = "x",
    time: float | str | None = None,
    plugins: Iterable[Plugin] = (),
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Formula:
    """One root of an equation such as `a*x + b = c`. A formula alone is set to 0."""
    reading = read(equation, variable, equation=True)
    formula, x = reading.formula, reading.x
    if not formula.has(x):
        raise InputError(f"the equation does not depend on {variable}; name another with --for")
    if not expanded(sympy.together(formula).as_numer_denom()[0]):
        raise InputError(f"the equation holds for every {variable}")
    root, settings = None, (settings or Settings()).for_one_problem(time)
    with running(DOMAIN, (formula, x), (LANGUAGE, "root"), settings, plugins, on_progress) as run:
        with run.workers.until_stopped():
            root = next(filter(Checker(reading), Solver(run).roots(formula, x)), None)
        answer, statement = None if root is None else spell(root), f"{spell(formula)} = 0"
        if answer:
            lesson, cost = Lesson(DOMAIN, LANGUAGE), run.workers.cost
            run.learner.state(equation, statement, f"{variable} = {answer}", lesson, cost=cost)
        return Formula(**run.workers.outcome(bool(answer)), statement=statement, expression=answer)


class Search:
    """The programs that solve some cases. It keeps the first for each value on the first case."""

    def __init__(self, run: Run, cases: Sequence[Case]) -> None:
        self.run = run
        self.first = list(map(sympy.Float, cases[0].inputs))
        self.inquiry = Inquiry(run.learner, run.workers, LANGUAGE, "root", cases, domain=DOMAIN)
        self.bits = 0
        self.roots: dict[str, Node] = {}

    def reach(self, bits: int) -> Iterator[Found]:
        """The new finds."""
        if bits > self.bits:
            self.bits = bits
            with closing(self.inquiry.phase(bits)) as finds:
                for found in islice(finds, 50):
                    dictionary = self.run.learner.experience.dictionary(LANGUAGE)
                    tree = dictionary.write_out(found.formula, solutions=True)
                    key = str(meaning(tree, self.first).evalf(7))
                    if key not in self.roots:
                        self.roots[key] = tree
                        yield found


class Solver:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.searches: dict[Form, list[tuple[Search, bool]]] = {}
        self.steps: dict[tuple[Expr, Expr], tuple[Expr, Expr, Expr] | Form] = {}

    def roots(self, formula: Expr, x: Expr) -> Iterator[Expr]:
        """Distinct candidates, the shortest first."""
        seen = set()
        for bits in range(FIRST_BITS, LAST_BITS):
            self.run.workers.check()
            if bits == PRACTICE_BITS and self.run.learner.learning.reuse:
                self._practise()
            for root in self._roots(formula, x, bits):
                if root not in seen and not root.has(sympy.zoo, sympy.nan, sympy.oo):
                    seen.add(root)
                    yield root

    def _roots(self, formula: Expr, x: Expr, bits: int) -> Iterator[Expr]:
        if (formula, x) not in self.steps:
            self.steps[formula, x] = peeled(formula, x) or Form.of(formula, x)
        if isinstance(step := self.steps[formula, x], tuple):
            outer, t, inner = step
            for value in self._roots(outer, t, bits):
                yield from (
                    self._roots(inner - value, x, bits) if value.is_finite is not False else ()
                )
            return
        if not step.has_unknown:
            return
        if step not in self.searches:
            both = ((step.generic_cases(), True), (step.own_cases(), False))
            self.searches[step] = [(Search(self.run, c), generic) for c, generic in both if c]
        for search, generic in self.searches[step]:
            for found in list(search.reach(bits))[: generic and not any(step.fixed)]:
                self._keep(step.text, found)
            yield from [meaning(tree, step.arguments) for tree in search.roots.values()]

    def _practise(self) -> None:
        """Climb the ladder. Any of it that the experience has is found again at once, as a call."""
        for _, text in LADDER.values():
            search = Search(self.run, list(islice(generic_cases(text), CASES)))
            phases = (list(search.reach(bits)) for bits in range(FIRST_BITS, LAST_BITS))
            self._keep(text, next(filter(None, phases))[0])
            self.run.learner.learn(self.run.workers.check)
        self.searches.clear()

    def _keep(self, text: str, found: Found) -> None:
        learner, work = self.run.learner, len(found.program.split())
        learner.state("form", text, found.program, found.lesson, bits=found.bits, work=work)
