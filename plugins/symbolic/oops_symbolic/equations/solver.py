"""`equation`: a root in terms of the other symbols, found by search and confirmed by SymPy."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice

import mpmath
import numpy as np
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
from oops_symbolic.equations.forms import CASES, Form, meaning, peeled
from oops_symbolic.equations.residuals import crosses_zero
from oops_symbolic.notation import Expr, parse, spell
from oops_symbolic.precise import DIGITS, as_function, is_real, points, precise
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
    formula, x = parse(equation, variable, equation=True)
    if not formula.has(x):
        raise InputError(f"the equation does not depend on {variable}; name another with --for")
    root, settings = None, (settings or Settings()).for_one_problem(time)
    with running(DOMAIN, settings, plugins, on_progress) as run:
        with run.until_stopped():
            root = next(filter(Checker(formula, x), Solver(run).roots(formula, x)), None)
        answer = None if root is None else spell(root)
        if answer:
            statement, lesson = f"{spell(formula)} = 0", Lesson(DOMAIN, LANGUAGE)
            cost = run.workers.cost
            run.learner.state(equation, statement, f"{variable} = {answer}", lesson, cost=cost)
        return Formula(**run.outcome(bool(answer)), expression=answer)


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
                    key = str(meaning(tree, self.first).evalf(7, chop=1e-9))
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


class Checker:
    """A root must hold wherever the equation has a real one, and somewhere at least.

    If there are no other symbols, it must be real if any is.
    """

    def __init__(self, formula: Expr, x: Expr) -> None:
        self.symbols = symbols = sorted(formula.free_symbols - {x}, key=str)
        self.residual = precise(formula, [x, *symbols])
        powers = (each for each in formula.atoms(sympy.Pow) if each.exp.is_negative)
        self.denominators = [precise(each.base, [x, *symbols]) for each in powers]
        self.rough = as_function(formula, [x, *symbols], "numpy")

    def __call__(self, root: Expr) -> bool:
        function, holds = precise(root, self.symbols), False
        with mpmath.workdps(DIGITS):
            for point in points(len(self.symbols), 40 if self.symbols else 1):
                x = function(*point)
                here = _vanishes(self.residual, x, point)
                here &= not any(_vanishes(each, x, point) for each in self.denominators)
                if not (here and (self.symbols or is_real(x))) and self._has_real_root(point):
                    return False
                holds |= here
        return holds

    def _has_real_root(self, point: Sequence[object]) -> bool:
        given = np.array(point, float)
        return crosses_zero(lambda xs: np.real_if_close(self.rough(xs, *given)).real)


def _vanishes(function: Callable[..., Expr], x: Expr, point: Sequence[Expr]) -> bool:
    """A value can be tiny without being 0, so it is held against that after a small step."""
    step = mpmath.mpf(10) ** -10 * (abs(x) or 1)
    return bool(abs(function(x, *point)) < 1e-20 * abs(function(x + step, *point)))
