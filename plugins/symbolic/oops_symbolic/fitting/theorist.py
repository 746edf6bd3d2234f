"""Rounds of search for terms, each with questions about the best models so far."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice

import numpy as np

from oops_search import LAST_BITS, Case, Found, Givens, Inquiry, Node, Prior
from oops_symbolic.fitting.data import Data, Link
from oops_symbolic.fitting.models import Model, best_pairs, orthonormal, pruned
from oops_symbolic.fitting.polishing import Polisher, Theory
from oops_symbolic.fitting.rows import POINTS, ROW, UNIT, WEIGHTS, Questions, Rows
from oops_symbolic.fitting.terms import LEAVES, ONE, Fitted, Term, is_call, nodes
from oops_symbolic.running import Run

Question = tuple[Link, tuple[Term, ...]]
FIRST_BITS = 19
POOL, PRODUCTS, DENSE = 1200, 120, 14
"""How many of the likeliest terms are tried in pairs, as a polynomial, and all at once."""
ANSWERS = 2
POLISHED = 5
SCALES = np.geomspace(0.15, 25, 24)
"""A column is offered times each of these, over its spread. Polishing tunes the one taken."""


class Theorist:
    def __init__(self, data: Data, run: Run) -> None:
        self.data = data
        self.run = run
        self.links = list(data.links())
        self.rng = np.random.default_rng(0)
        self.inputs = [i for i, column in enumerate(data.columns) if np.ptp(column)]
        self.models: dict[tuple[Link, int], Model] = {}
        """The best for each link and count of terms."""
        self.theories: dict[object, Theory] = {}
        self.pool: list[Term] = []
        self.tried: set[object] = set()

    def search(self) -> None:
        """Until the time is up, or a round has not shortened a theory that leaves only rounding."""
        if not self.inputs or not np.ptp(self.data.y):
            return
        self._seed()
        settled = None
        for reach in range(FIRST_BITS, LAST_BITS):
            for bits in (reach - 2, reach):
                self._polish()
                if (best := self._explanation()) and best is settled:
                    return
                settled = best
                self._round(bits)

    def _explanation(self) -> Theory | None:
        """The best theory, if it leaves only rounding, and not thanks to many fitted numbers."""
        best = min(self.theories.values(), key=lambda each: each.bits, default=None)
        return best if best and best.error < 1.2 * self.data.floor and best.fitted <= 3 else None

    def _consider(self, link: Link, terms: Iterable[Term]) -> None:
        self.run.workers.check()
        if (key := (link, frozenset(terms := list(terms)))) not in self.tried:
            self.tried.add(key)
            for model in pruned(self.data, link, terms):
                known = self.models.get((link, len(model.terms)))
                if known is None or model.bits < known.bits - 0.01:
                    self.models[link, len(model.terms)] = model

    def _seed(self) -> None:
        """Many likely terms at once, of which most are then dropped; and the best pairs."""
        products = self._likeliest(PRODUCTS, Prior(dict.fromkeys(WEIGHTS.keys() - {"*"}, 0)))
        for link in self.links:
            self._consider(link, self._base(link))
            factored = {node for node in nodes(link.factor) if isinstance(node, int)}
            own = [term for term in products if factored.isdisjoint(nodes(term))]
            for count in (PRODUCTS // 8, PRODUCTS // 2):
                self._consider(link, [*self._base(link), *own[:count]])
        self._polish()
        self._round(FIRST_BITS - 2)
        self._polish()
        if self._explanation():
            return
        self.pool = pool = self._likeliest(POOL, Prior())
        for link in self.links:
            self._consider(link, pool[:DENSE])
            for pair in best_pairs(self.data, link, base := self._base(link), pool, ANSWERS):
                self._consider(link, [*base, *pair])

    def _base(self, link: Link) -> tuple[Term, ...]:
        """In a logarithm, any powers of the inputs come at the price of a coefficient each."""
        positive = (i for i in self.inputs if self.data.columns[i].min() > 0)
        return tuple(("log", i) for i in positive) if not link.power else ()

    def _likeliest(self, count: int, prior: Prior) -> list[Term]:
        """Terms that differ by more than scale and shift."""
        parts = dict.fromkeys(self.inputs, 1.0)
        inquiry, questions = self._inquiry([(self.links[0], ())], parts, prior)
        questions.bars[:] = -1
        terms: dict[int, tuple[float, Term]] = {}
        seen = set()
        for bits in range(6, 24):
            with closing(inquiry.phase(bits)) as finds:
                for found in (each for each in finds if each.program not in seen):
                    seen.add(found.program)
                    # Such terms remove the same part of the residual.
                    if (key := found.journal[1] >> 16) not in terms:
                        terms[key] = found.bits, self._term(found.formula, list(parts))
            if len(terms) >= count or len(seen) > 5 * count:
                break
        usable = (t for _, t in sorted(terms.values(), key=lambda each: each[0]) if self._fits(t))
        return list(islice(usable, count))

    def _fits(self, term: Term) -> bool:
        return bool(abs(self.data.row(term)).max() < 1e150)

    def _best(self, link: Link) -> list[Model]:
        own = (model for (each, _), model in self.models.items() if each is link)
        return sorted(own, key=lambda model: model.bits)

    def _questions(self) -> Iterator[Question]:
        """A term completes a model whose other terms are all in the question, whatever else is."""
        ranked = sorted(filter(self._best, self.links), key=lambda link: self._best(link)[0].bits)
        for link in self.links:
            yield link, self._base(link)
        for place, link in enumerate(ranked):
            best, single = self._best(link)[0], self.models.get((link, 1))
            cheap = sorted(best.terms, key=self.data.term_bits)
            smallest = self.models.get((link, len(self._base(link)) + 1), single)
            if smallest:
                yield link, (*self._base(link), *smallest.terms)
            if place < 2:
                yield link, best.terms
                yield link, tuple(cheap[:-1])
            if place < 2 or link.power == 1:
                yield link, (*self._base(link), *self.pool[: DENSE // 2])

    def _parts(self) -> dict[Term, float]:
        """The inputs, the same at many scales, and the pieces of the best models."""
        parts: dict[Term, float] = dict.fromkeys(self.inputs, 1 / len(self.inputs))
        for i in self.inputs:
            column = self.data.columns[i]
            scaled = (("*", Fitted(scale / column.std()), i) for scale in SCALES)
            parts |= dict.fromkeys(scaled, 0.15 / len(self.inputs) / len(SCALES))
            centred = ("*", Fitted(1 / column.std()), ("-", i, Fitted(column.mean())))
            parts[centred] = 0.03 / len(self.inputs)
        models = sorted(self.models.values(), key=lambda model: model.bits)
        terms = [term for model in models if len(model.terms) <= 2 for term in model.terms]
        terms = [*(models[0].terms if models else ()), *terms]
        inner = dict.fromkeys(node for term in terms for node in nodes(term) if is_call(node))
        pieces = [each for each in inner if len([*nodes(each)]) <= 12][:24]
        return dict.fromkeys(pieces, 0.3 / max(len(pieces), 8)) | parts

    def _round(self, bits: int) -> None:
        asked, parts = list(dict.fromkeys(self._questions())), self._parts()
        inquiry, questions = self._inquiry(asked, parts, Prior())
        answers: list[tuple[int, Found]] = []
        # The shorter phase keeps a long term from hiding a short one that is nearly as good.
        for reach in (bits - 5, bits):
            records = defaultdict[int, list[Found]](list)
            with closing(inquiry.phase(reach)) as finds:
                for found in finds:
                    for index, units in zip(found.journal[::2], found.journal[1::2], strict=True):
                        if (part := units / UNIT) > questions.bars[index]:
                            questions.bars[index] = part + 1e-4 * (1 - part) + 1e-11
                            records[index].append(found)
            answers += ((i, each) for i, own in records.items() for each in own[-ANSWERS:])
        for index, found in answers:
            link, terms = asked[index]
            if self._fits(term := self._term(found.formula, list(parts))):
                self._consider(link, [*terms, term])
        for link in self.links:
            self._consider(link, [term for model in self._best(link)[:4] for term in model.terms])

    def _polish(self) -> None:
        """The best models and the smallest, whose constants may be all that is wrong with them."""
        ranked = sorted(self.models.values(), key=lambda model: model.bits)
        small = (next((m for m in ranked if len(m.terms) == k), None) for k in (1, 2, 3))
        singles = (model for model in ranked if len(model.terms) == 1)
        order = dict.fromkeys([*ranked[:1], *filter(None, small), *singles, *ranked[:4]])
        for model in [m for m in order if (m.link, m.terms) not in self.theories][:POLISHED]:
            self.run.workers.check()
            self.theories[model.link, model.terms] = theory = Polisher(self.data, model).theory()
            if theory.terms != model.terms and all(map(self._fits, theory.terms)):
                self._consider(model.link, theory.terms)

    def _term(self, node: Node, parts: Sequence[Term]) -> Term:
        if node.operands:
            return (node.name, *(self._term(each, parts) for each in node.operands))
        return ONE if node.name == "1.0" else parts[Givens.index(node.name)]

    def _inquiry(
        self, asked: Sequence[Question], parts: Mapping[Term, float], prior: Prior
    ) -> tuple[Inquiry, Questions]:
        """On a new sample of the rows, so that no accident of one lasts."""
        data, run = self.data, self.run
        sample = np.resize(self.rng.permutation(data.n), POINTS)
        probes, starts = list[np.ndarray](), [0]
        for link, terms in asked:
            weights = link.weights[sample] / link.weights.max()
            rows = [*(weights * data.row(term)[sample] for term in (ONE, *terms))]
            basis = dict(orthonormal([*rows, weights * link.target[sample]], POINTS))
            residual = basis.pop(len(rows), np.zeros(POINTS))
            probes += [weights * each for each in (weights, residual, *basis.values())]
            starts.append(len(probes))
        questions = Questions(
            probes=np.ravel(probes), starts=np.array(starts), bars=np.full(len(asked), 0.05)
        )
        work = Rows(parts=np.ravel([data.row(part)[sample] for part in parts]))
        inquiry = Inquiry(
            run.learner,
            run.workers,
            "rows",
            "correlation",
            [Case(state=[work, questions], gives=ROW)],
            prior=prior,
            givens=Givens.numbered(ROW, list(parts.values()), LEAVES),
            journal=2 * len(asked),
        )
        return inquiry, questions
