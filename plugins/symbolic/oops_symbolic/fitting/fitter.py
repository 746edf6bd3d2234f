"""`fit`: the formula that gives the shortest description of some measurements."""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import sympy
from attrs import frozen

from oops_search import (
    InputError,
    Lesson,
    Measurements,
    Plugin,
    Progress,
    Settings,
    read_measurements,
)
from oops_symbolic.fitting.data import Data
from oops_symbolic.fitting.polishing import Polisher, Theory
from oops_symbolic.fitting.terms import Fitted, nodes, values
from oops_symbolic.fitting.theorist import Theorist
from oops_symbolic.fitting.writing import written
from oops_symbolic.running import Formula, Run, running

DOMAIN = "fit"
ENGINE = "rows", "correlation"
SAMPLE = 500
"""The search sees so many rows. Its best theories are then fitted to all."""
FINALISTS = 4


@frozen
class Compromise:
    """A formula of `size` symbols, its root-mean-square `error`, and its `bits` with the errors."""

    expression: str
    size: int
    error: float
    bits: float


@frozen(kw_only=True)
class Fit(Formula):
    """`tradeoff` has the formulas that nothing smaller is as close as, from a constant on."""

    output: str
    error: float
    bits: float
    constant_bits: float
    tradeoff: tuple[Compromise, ...]

    def __str__(self) -> str:
        def lines() -> Iterator[str]:
            yield f"{self.output} = {self.expression}\n\nsize      error      bits  formula"
            for each in self.tradeoff:
                mark = "*" if each.expression == self.expression else " "
                yield f"{each.size:4} {each.error:10.3g} {each.bits:9.0f} {mark}{each.expression}"
            if self.bits >= self.constant_bits:
                yield "No formula describes the data more briefly than a constant."

        return "\n".join(lines())


def fit(
    data: object,
    settings: Settings | None = None,
    *,
    time: float | str | None = None,
    plugins: Iterable[Plugin] = (),
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Fit:
    """The best formula for the last column: of a file, a dict or data frame, or a list of rows."""
    table = read_measurements(data)
    if 0 < abs(table.values[:, -1]).max() < 1e-100:
        raise InputError("the outputs are all less than 1e-100 in size; use a smaller unit")
    whole, settings = Data(table.values), (settings or Settings()).for_one_problem(time)
    digest = hashlib.sha256(table.values.tobytes()).hexdigest()[:12]
    sample = np.random.default_rng(0).permutation(table.values)[:SAMPLE]
    with (
        running(DOMAIN, digest, ENGINE, settings, plugins, on_progress) as run,
        np.errstate(all="ignore"),
    ):
        theorist = Theorist(whole if whole.n <= SAMPLE else Data(sample), run)
        with run.workers.until_stopped():
            theorist.search()
        theories = [each for each in theorist.theories.values() if each.bits < math.inf]
        if whole.n > SAMPLE:
            theories = list(_on_all_rows(theories, whole))
        constant = _constant(whole)
        best = min([constant, *theories], key=lambda theory: theory.bits)
        signs = zip(table.names, whole.columns.min(axis=1) > 0, strict=False)
        symbols = [sympy.Symbol(name, real=True, positive=bool(p) or None) for name, p in signs]
        tradeoff = {
            each: Compromise(written(each, symbols, whole), _size(each), each.error, each.bits)
            for each in _front([constant, *theories], best)
        }
        expression = tradeoff[best].expression
        *inputs, output = table.names
        statement = f"{output} from {', '.join(inputs)}, in {whole.n:,} rows"
        if best is not constant and run.learner.experience.lasting:
            name = Path(data).name if isinstance(data, str | Path) else output
            _keep(run, name, f"{statement} ({digest})", table, best, expression)
        return Fit(
            **run.workers.outcome(best is not constant),
            statement=statement,
            expression=expression,
            output=output,
            error=best.error,
            bits=best.bits,
            constant_bits=constant.bits,
            tradeoff=tuple(tradeoff.values()),
        )


def _constant(data: Data) -> Theory:
    """The mean or the median. It gets its number for free, which a formula must also overcome."""

    def theory(value: float) -> Theory:
        errors = data.y - value
        return Theory(Fitted(value), (), math.sqrt(np.mean(errors**2)), data.residual_bits(errors))

    return min(map(theory, (data.y.mean(), np.median(data.y))), key=lambda each: each.bits)


def _on_all_rows(theories: Sequence[Theory], data: Data) -> Iterator[Theory]:
    ranked = sorted(theories, key=lambda theory: theory.bits)
    for theory in dict.fromkeys(
        [*ranked[:FINALISTS], *_front(ranked, *ranked[:1])[:8]] if ranked else ()
    ):
        assert theory.model
        if (refitted := Polisher(data, theory.model).theory()).bits < math.inf:
            yield refitted


def _size(theory: Theory) -> int:
    return sum(1 for _ in nodes(theory.formula))


def _front(theories: Sequence[Theory], best: Theory) -> list[Theory]:
    front: list[Theory] = []
    for theory in sorted(theories, key=lambda each: (_size(each), each.error)):
        closer = not front or theory.error < 0.98 * min(each.error for each in front)
        if theory is best or (closer and (best not in front or theory.error < 0.9 * best.error)):
            front.append(theory)
    return front


def _keep(
    run: Run, name: str, statement: str, table: Measurements, best: Theory, expression: str
) -> None:
    """With some points for a picture: against the input if there is one, else the formula."""
    some = table.values[:: len(table.values) // 200 + 1]
    fitted, single = values(best.formula, some.T[:-1]), len(table.names) == 2
    points = np.column_stack([some[:, 0] if single else fitted, some[:, -1], fitted])
    *inputs, output = table.names
    run.learner.state(
        name,
        statement,
        expression,
        Lesson(DOMAIN, "rows"),
        data={
            "axes": [inputs[0] if single else "formula", output],
            "points": sorted(points.tolist()),
        },
        work=round(best.bits),
        cost=run.workers.cost,
    )
