"""What the programs that fit so far amount to."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress

from attrs import evolve

from oops_search.examples.model import Examples
from oops_search.results import Status
from oops_search.search.levin import TimeUp
from oops_search.solving.judge import Fit, Judge, table_probes
from oops_search.solving.searcher import Searcher
from oops_search.solving.solution import Explanation, Solution, applied
from oops_search.solving.trust import MARGIN, data_bits

RIVALS = 4
"""How many programs an uncertain answer shows."""
AGREEMENT = 0.8
"""The least weight that a `solved` answer has among its rivals."""


class Report:
    """`ahead` is how many next terms are wanted, and `top` how many programs."""

    def __init__(self, examples: Examples, searcher: Searcher, ahead: int, top: int | None) -> None:
        self.examples = examples
        self.searcher = searcher
        self.ahead = ahead
        self.top = top
        self.complete = math.inf
        """The searcher's reach when a search was first cut short."""
        self.data_bits = data_bits(examples)
        terms = dict(enumerate(examples.terms or (), examples.offset))
        self.unknown = [index for index, term in terms.items() if term is None]
        self.after = 1 + max(terms.keys() - self.unknown, default=0)
        """The index after the last known term."""
        # Rivals are told apart by the same terms, however many are asked for.
        indices = sorted({*self.unknown[:5], *range(self.after, self.after + 5)})
        probes = [(index,) for index in indices] if terms else table_probes(examples.pairs)
        self.judge = Judge(examples, probes, searcher)

    def beats_chance(self, bits: float) -> bool:
        return self.data_bits - bits >= MARGIN

    def shown(self) -> int:
        """How many programs to list."""
        ranking = self.judge.ranking()
        return self.top or (RIVALS if ranking and self.doubt(ranking) else 1)

    def doubt(self, ranking: Sequence[Fit]) -> str | None:
        """Why the best program is not to be called a solution, if there is a reason."""
        best = ranking[0]
        if not self.beats_chance(best.bits):
            return "chance could explain that, so give more examples"
        if best.weight < AGREEMENT:
            return "but other programs fit too and disagree with it, so give more examples"
        if self.examples.terms is None and None in best.outputs:
            inputs = self.judge.probes[best.outputs.index(None)]
            return f"but {applied(inputs, None)}, so give an example like that"
        return None

    def solution(self) -> Solution:
        ranking, workers, reach = (
            self.judge.ranking(),
            self.searcher.workers,
            min(self.complete, self.searcher.reach),
        )
        empty = Solution(
            status=Status.NOT_FOUND,
            seconds=workers.seconds,
            candidates=workers.effort.candidates,
            steps=workers.effort.steps,
            data_bits=self.data_bits,
            reach=reach,
            reason=f"none of {workers.effort.candidates:,} candidates fits; "
            f"the search covered programs of up to {reach:.0f} bits in {workers.seconds:.1f} s",
            partial=None if ranking else self.judge.partial,
            examples=len(self.examples.pairs),
        )
        if not ranking:
            return empty
        best, doubt = ranking[0], self.doubt(ranking)
        if best.program not in self.judge.confirmed:
            doubt = f"but there was time to check it on only {len(self.judge.sample)} examples"
        elif doubt and len(ranking) == 1:
            doubt += f"; no rival of up to {reach:.0f} bits fits"
        rivals = [fit for fit in ranking[1 : self.shown()] if fit.program in self.judge.confirmed]
        shown = [self._explain(fit, best) for fit in (best, *rivals)]
        lengths = f"a program of {best.bits:.0f} bits explains {self.data_bits:.0f} bits of data"
        return evolve(
            empty,
            status=Status.UNCERTAIN if doubt else Status.SOLVED,
            reason=f"{lengths}; {doubt}" if doubt else lengths,
            program=best.program,
            calls=self.searcher.dictionary.calls(" ".join(each.program for each in shown)),
            python=best.python,
            bits=best.bits,
            next=shown[0].next,
            missing=self._terms(best, self.unknown) if self.unknown else None,
            programs=tuple(shown),
        )

    def _explain(self, fit: Fit, best: Fit) -> Explanation:
        plain = Explanation(
            program=fit.program, python=fit.python, bits=fit.bits, weight=fit.weight
        )
        if self.examples.terms is not None:
            terms = self._terms(fit, range(self.after, self.after + self.ahead))
            return evolve(plain, next=list(terms.values()))
        triples = zip(self.judge.probes, fit.outputs, best.outputs, strict=True)
        return evolve(plain, differs=next(((x, y) for x, y, other in triples if y != other), None))

    def _terms(self, fit: Fit, indices: Iterable[int]) -> dict[int, int | None]:
        """Those that were not probes are worked out now, as far as the time allows."""
        terms: dict[int, int | None] = dict.fromkeys(indices)
        known = dict(zip(self.judge.probes, fit.outputs, strict=True))
        sandbox = self.judge.sandbox(fit.python)
        for index in terms:
            with suppress(TimeUp):
                new = (index,) not in known and sandbox.left >= 0
                term = sandbox([index]) if new else known.get((index,))
                terms[index] = term if isinstance(term, int) else None
        return terms
