"""Fits all of a model's constants at once, and makes exact those that the data allow to be.

Every sum and every function inside a term gets a scale or a shift that could be fitted. Each such
*knob* is free, or fixed at an exact number; the best change of one is made until none saves bits.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np
from attrs import frozen

from oops_symbolic.fitting.data import Data, Floats
from oops_symbolic.fitting.models import COEFFICIENT_BITS, Model
from oops_symbolic.fitting.terms import (
    FITTED_BITS,
    ONE,
    ZERO,
    Exact,
    Fitted,
    Term,
    evaluate,
    is_call,
    nodes,
)

MAX_CHANGES = 24
FREEING_BITS = 4
"""To say which knob inside a term has been turned."""


@frozen(eq=False)
class Theory:
    """A whole formula, its `terms`, its root-mean-square error, and its bits with the residuals."""

    formula: Term
    terms: tuple[Term, ...]
    error: float
    bits: float
    model: Model | None = None

    @property
    def fitted(self) -> int:
        return sum(isinstance(node, Fitted) for node in nodes(self.formula))


class _Knob(NamedTuple):
    number: int
    mark: None = None


class _Setting(NamedTuple):
    values: Floats
    fixed: tuple[Exact | None, ...]


class Polisher:
    def __init__(self, data: Data, model: Model) -> None:
        self.data = data
        self.model = model
        self.start: list[float] = []
        self.fixed: list[Exact | None] = []
        self.neutral: list[Exact | None] = []
        self.terms = [self._loosened(term) for term in model.terms]
        self.formula = self._linked()
        fitted = sum(isinstance(node, Fitted) for term in model.terms for node in nodes(term))
        self.structure = model.link.bits + sum(map(data.term_bits, model.terms))
        self.structure -= FITTED_BITS * fitted

    def theory(self) -> Theory:
        setting = self._fit(_Setting(np.array(self.start), tuple(self.fixed)))
        bits, refused = self._bits(setting), set()
        for _ in range(MAX_CHANGES):
            changes = (each for each in self._changes(setting) if each[1:] not in refused)
            gain, knob, number = max(changes, key=lambda each: each[0], default=(0, 0, None))
            if not gain > 0:
                break
            values = setting.values.copy()
            values[knob] = values[knob] if number is None else float(number)
            fixed = (*setting.fixed[:knob], number, *setting.fixed[knob + 1 :])
            other = self._fit(_Setting(values, fixed))
            if (shorter := self._bits(other)) < bits:
                setting, bits = other, shorter
            else:
                refused.add((knob, number))
        errors = self._errors(setting.values)
        bits += self.data.residual_bits(errors) - self.data.normal_bits(errors @ errors)
        terms = tuple(self._settled(term, setting) for term in self.terms)
        error = math.sqrt(errors @ errors / self.data.n)
        return Theory(self._settled(self.formula, setting), terms, error, bits, self.model)

    def _knob(self, value: float | Exact, neutral: Exact | None) -> _Knob:
        self.start.append(float(value))
        self.fixed.append(value if isinstance(value, Exact) else None)
        self.neutral.append(neutral)
        return _Knob(len(self.start) - 1)

    def _loosened(self, term: Term) -> Term:
        if isinstance(term, Fitted | Exact):
            return self._knob(*((term, term) if isinstance(term, Exact) else (term.value, None)))
        if not is_call(term):
            return term
        name, *operands = term[0], *map(self._loosened, term[1:])
        if name in ("+", "-", "exp", "sin", "cos") and not isinstance(operands[-1], _Knob):
            operands[-1] = ("*", self._knob(ONE, ONE), operands[-1])
        if name in ("/", "sqr", "sqrt", "log", "sin", "cos"):
            operands[-1] = ("+", operands[-1], self._knob(ZERO, ZERO))
        return (name, *operands)

    def _linked(self) -> Term:
        """The logarithms of a sum that is a logarithm become the factors of a product."""
        link, (intercept, *slopes) = self.model.link, self.model.coefficients.tolist()
        parts = [(self._knob(slope, ONE), t) for slope, t in zip(slopes, self.terms, strict=True)]
        if not link.power:
            factors = [
                ("**", t[1], k) if is_call(t) and t[0] == "log" else ("exp", ("*", k, t))
                for k, t in parts
            ]
            scale: Term = self._knob(float(link.factor) * np.exp(intercept), ONE)
            product = reduce(lambda a, b: ("*", a, b), factors, scale)
            return ("+", product, self._knob(ZERO, ZERO))
        products = (("*", *part) for part in parts)
        shift: Term = self._knob(intercept, ZERO)
        total = reduce(lambda a, b: ("+", a, b), products, shift)
        root = total if abs(link.power) == 1 else ("sqrt", total)
        whole = ("*" if link.power > 0 else "/", link.factor, root)
        return (
            whole if (link.power, link.factor) == (1, ONE) else ("+", whole, self._knob(ZERO, ZERO))
        )

    def _settled(self, term: Term, setting: _Setting) -> Term:
        """With numbers for the knobs, and without those that do nothing."""
        if isinstance(term, _Knob):
            return setting.fixed[term.number] or Fitted(setting.values.item(term.number))
        if not is_call(term):
            return term
        name, *operands = term[0], *(self._settled(each, setting) for each in term[1:])
        idle = {"+": ZERO, "*": ONE, "**": ONE}.get(name)
        for i in (1, 0) if name != "**" else (1,):
            if idle is not None and isinstance(operands[i], Exact) and operands[i] == idle:
                return operands[1 - i]
        return (name, *operands)

    def _errors(self, values: Floats) -> Floats:
        """`values` may have a column for each of several settings, and the result then a row."""
        columns, knobs = self.data.columns, values[..., None]

        def leaf(term: Term) -> object:
            if type(term) is _Knob:
                return knobs[term.number]
            return columns[term] if type(term) is int else np.float64(float(term))

        errors: Floats = self.data.y - evaluate(self.formula, leaf)
        return errors

    def _slopes(self, values: Floats, knobs: list[int]) -> tuple[Floats, Floats]:
        """The errors, and how fast each of some knobs changes the formula's values."""
        steps = 1e-7 * np.where(values[knobs], abs(values[knobs]), 1)
        settings = np.repeat(values[:, None], len(knobs) + 1, axis=1)
        settings[knobs, np.arange(len(knobs))] += steps
        errors = self._errors(settings)
        return errors[-1], np.nan_to_num(
            (errors[-1] - errors[:-1]) / steps[:, None], False, 0, 0, 0
        )

    def _fit(self, setting: _Setting) -> _Setting:
        """By Levenberg and Marquardt."""
        values, free, damping = setting.values, _free(setting), 1e-14
        for _ in range(25 if free else 0):
            errors, slopes = self._slopes(values, free)
            squares, sizes = errors @ errors, np.linalg.norm(slopes, axis=1) + 1e-300
            if not (squares < math.inf and sizes.max() < math.inf):
                break
            units = slopes / sizes[:, None]
            normal, pull = units @ units.T, units @ errors
            while damping < 1e3:
                moved = values.copy()
                moved[free] += np.linalg.solve(normal + damping * np.eye(len(free)), pull) / sizes
                if (new := np.sum(self._errors(moved) ** 2)) <= squares:
                    break
                damping *= 1000
            else:
                break
            values, damping = moved, max(damping / 100, 1e-14)
            if self.data.normal_bits(squares) - self.data.normal_bits(new) < 0.01:
                break
        return setting._replace(values=values)

    def _costs(self, setting: _Setting, errors: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        """What each knob takes to write down as it is, and what it would if it were free."""
        noise = math.sqrt(errors @ errors / self.data.n) + self.data.floor
        sizes = np.maximum(abs(setting.values), 0.1 * (setting.values == 0))
        free = COEFFICIENT_BITS + np.log2(1 + sizes * np.linalg.norm(slopes, axis=1) / noise)
        free += [FREEING_BITS * (each is not None) for each in self.fixed]
        pairs = enumerate(setting.fixed)
        return np.array([free[i] if n is None else self._exact_bits(i, n) for i, n in pairs]), free

    def _exact_bits(self, knob: int, number: Exact) -> float:
        if number == self.neutral[knob]:
            return 0.5 * (self.fixed[knob] is None)
        return number.bits + FREEING_BITS * (self.fixed[knob] is not None)

    def _bits(self, setting: _Setting) -> float:
        errors, slopes = self._slopes(setting.values, list(range(len(self.start))))
        bits = self._costs(setting, errors, slopes)[0].sum() + self.data.normal_bits(
            errors @ errors
        )
        return self.structure + float(bits) if bits < math.inf else math.inf

    def _changes(self, setting: _Setting) -> Iterator[tuple[float, int, Exact | None]]:
        """Each with the bits that it would save if the formula were linear in its knobs."""
        errors, slopes = self._slopes(setting.values, list(range(len(self.start))))
        squares, sizes = errors @ errors, np.linalg.norm(slopes, axis=1) + 1e-300
        if not (squares < math.inf and sizes.max() < math.inf):
            return
        (costs, if_free), bits = self._costs(setting, errors, slopes), self.data.normal_bits
        units, free = slopes / sizes[:, None], _free(setting)
        inverse = np.linalg.inv(units[free] @ units[free].T + 1e-13 * np.eye(len(free)))
        news = units - (units @ units[free].T) @ inverse @ units[free]
        for knob, new in enumerate(news):
            if setting.fixed[knob] is not None and new @ new > 1e-10:
                left = max(squares - (new @ errors) ** 2 / (new @ new), 0)
                yield bits(squares) - bits(left) - if_free[knob] + costs[knob], knob, None
        for knob, looseness in zip(free, abs(np.diag(inverse)), strict=True):
            value = setting.values.item(knob)
            doubt = math.sqrt(looseness * squares / self.data.n) / (sizes[knob] * abs(value) or 1)
            for number in _near(value, doubt, self.neutral[knob]):
                more = ((value - float(number)) * sizes[knob]) ** 2 / looseness
                saved = costs[knob] - self._exact_bits(knob, number)
                yield saved - bits(squares + more) + bits(squares), knob, number


def _free(setting: _Setting) -> list[int]:
    return [knob for knob, number in enumerate(setting.fixed) if number is None]


def _near(value: float, doubt: float, neutral: Exact | None) -> Iterator[Exact]:
    """Its neutral value, and the convergents of its continued fraction, with and without π.

    `doubt` is its relative error. A fraction is left out if any number would be as near to one.
    """
    yield neutral or ONE
    for pi in (0, 1, -1) if 1e-6 < abs(value) < 1e9 else ():
        rest, (p, q), (r, s) = abs(value) / math.pi**pi, (1, 0), (0, 1)
        while q <= 1000 and rest < 1e10:
            whole = math.floor(rest + 1e-9)
            (p, q), (r, s) = (whole * p + r, whole * q + s), (p, q)
            is_simple = p * q <= (24 if pi else 1000) or (q == 1 and not pi)
            if p and is_simple and (p * q - 1 + 20 * abs(pi)) * doubt < 1 / 16:
                yield Exact(Fraction(p if value > 0 else -p, q), pi)
            rest = 1 / max(rest - whole, 1e-12)
