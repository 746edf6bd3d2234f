"""Gathers terms, the likeliest first, until the integrand is a sum of their derivatives."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from functools import cache

import numpy as np
from attrs import define

from oops_search import LAST_BITS, Case, Givens, Inquiry, Kind, Node, Prior
from oops_symbolic.integration.duals import (
    LOGARITHM,
    POINTS,
    RULES,
    TERM,
    Complement,
    Dual,
    Duals,
)
from oops_symbolic.integration.parts import Parts
from oops_symbolic.integration.spans import Span, Vector, norm
from oops_symbolic.integration.worlds import World
from oops_symbolic.meanings import Expr, apply
from oops_symbolic.running import Run

PRODUCTS, LOGARITHMS = 160, 70
"""The span has room for so many. After that, a term is taken only if it completes the sum."""
PRECISION, DROP = 1e-11, 1e-7
FIRST_BITS, GENERAL_BITS = 6, 16


@define
class Source:
    """A search for terms, which joins in at the phase of `first` bits."""

    start: Callable[[], Inquiry]
    room: int
    first: int


class Gatherer:
    def __init__(self, integrand: Expr, x: Expr, parts: Parts, seed: int, run: Run) -> None:
        self.run = run
        self.formulas = list(
            {**parts.factors, **parts.arguments, **parts.constants, **parts.summands}
        )
        world = World(integrand, x, 1, POINTS + POINTS // 4, seed)
        rows = np.array([[world(each)[0], world(each.diff(x))[0]] for each in self.formulas])
        # The points nearest to the poles would drown the rest.
        sizes = abs(np.vstack([world(integrand), rows[:, 1]]))
        peaks = np.nan_to_num(sizes / np.median(sizes, axis=1, keepdims=True)).max(axis=0)
        calm = np.argsort(peaks, kind="stable")[:POINTS]
        self.rows, self.target = rows[..., calm], world(integrand)[0, calm]
        self.scale = world.scale
        self.span, self.terms = Span(POINTS), list[Node]()
        self.dual = cache(self._dual)
        self.rest = self.target
        self.across = np.exp(2j * np.pi * np.random.default_rng(seed).random(POINTS))
        self.complement = Complement(probes=np.zeros((2, 2, 2 * POINTS)), gathering=np.ones(1))
        self.work = Duals(parts=np.stack([self.rows.real, self.rows.imag], axis=2).ravel())
        self._aim()
        constants = {each: weight / 4 for each, weight in parts.constants.items()}
        arguments = {each: weight / 32 for each, weight in parts.factors.items()} | parts.arguments
        everything = parts.arguments | parts.factors | constants
        products, alone = (Prior(dict.fromkeys(names, 0)) for names in ("+-/", "+-*/"))
        self.sources = [
            Source(self._inquiry(TERM, parts.summands, alone), len(parts.summands), FIRST_BITS),
            Source(self._inquiry(TERM, parts.factors, products), PRODUCTS, FIRST_BITS),
            Source(self._inquiry(LOGARITHM, arguments | constants), LOGARITHMS, FIRST_BITS),
            Source(self._inquiry(TERM, everything), 0, GENERAL_BITS),
            Source(self._inquiry(LOGARITHM, everything), 0, GENERAL_BITS),
        ]

    def search(self) -> list[Expr]:
        """The terms that the integrand needs, or none if it is too large or small to evaluate."""
        if not 1e-100 < norm(self.target) < 1e100:
            return []
        for bits in range(FIRST_BITS, LAST_BITS):
            for source in self.sources:
                if bits >= source.first and (source.room or source.first == GENERAL_BITS):
                    for before in self._gather(source, bits):
                        if self._is_nothing(self.rest, before):
                            needed = self.span.combination(self.target, 1e-7)
                            return [self.formula(self.terms[i]) for i in needed]
        return []

    def formula(self, term: Node) -> Expr:
        if not term.operands:
            return self.formulas[Givens.index(term.name)]
        return apply(term.name, *map(self.formula, term.operands))

    def _gather(self, source: Source, bits: int) -> Iterator[Vector]:
        """Adds terms to the span, and yields what was left of the integrand before each."""
        self.complement.gathering[0] = source.room
        with closing(source.start().phase(bits)) as finds:
            for found in finds:
                self.run.workers.check()
                values, slopes = self.dual(found.formula)
                varies = norm(slopes) * self.scale > PRECISION * norm(values)
                if varies and (source.room or self._completes(slopes)) and self.span.add(slopes):
                    self.terms.append(found.formula)
                    before = self.rest
                    self._aim()
                    yield before
                    source.room = max(source.room - 1, 0)
                    if not source.room:
                        return

    def _completes(self, slopes: Vector) -> bool:
        new = self.span.outside(slopes)
        left = self.rest - new * np.vdot(new, self.rest) / np.vdot(new, new)
        return self._is_nothing(left, self.rest)

    def _is_nothing(self, left: Vector, before: Vector) -> bool:
        """Terms that nearly cancel leave more rounding, but the last still brings a sharp drop."""
        return norm(left) < max(PRECISION * norm(self.target), DROP * norm(before))

    def _aim(self) -> None:
        """Point the kernel's probes at what is still outside the span."""
        self.rest = self.span.outside(self.rest)
        toward = self.rest / norm(self.rest)
        across = self.span.outside(self.across)
        across -= toward * np.vdot(toward, across)
        for rows, direction in zip(
            self.complement.probes, (toward, across / norm(across)), strict=True
        ):
            real, imaginary = direction.real, direction.imag
            rows[:] = np.r_[real, imaginary], np.r_[-imaginary, real]

    def _dual(self, term: Node) -> Dual:
        if not term.operands:
            value, slope = self.rows[Givens.index(term.name)]
            return value, slope
        return RULES[term.name](*map(self.dual, term.operands))

    def _inquiry(
        self, gives: Kind, weights: Mapping[Expr, float], prior: Prior | None = None
    ) -> Callable[[], Inquiry]:
        run, case = self.run, Case(state=[self.work, self.complement], gives=gives)
        givens = Givens.numbered(TERM, [weights.get(each, 0) for each in self.formulas], 24)
        return cache(
            lambda: Inquiry(
                run.learner, run.workers, "duals", "span", [case], prior=prior, givens=givens
            )
        )
