"""What earlier answers to the same problem, with fewer examples or more, have to offer."""

from collections.abc import Iterator

from attrs import evolve

from oops_search.examples.limits import MAX_ARGUMENTS
from oops_search.examples.model import Example, Examples
from oops_search.learning.records import Record
from oops_search.learning.verifying import function_of
from oops_search.machine.terms import Function, Term, plus
from oops_search.machine.words import called_by
from oops_search.plugins.framings import Draft, Framing
from oops_search.solving.judge import Judge
from oops_search.solving.searcher import Searcher
from oops_search.solving.strands import Find

RECALLED = 8
PROLONGED_EXAMPLES = 200


class Recall:
    """`within` has the problems whose examples are the first of these, the one with most first."""

    def __init__(self, examples: Examples, searcher: Searcher) -> None:
        self.examples = examples
        self.searcher = searcher
        usable = [
            pair
            for pair in searcher.learner.recall(examples)
            if searcher.known.has(pair[0].program)
        ]
        within = (record for record, is_within in usable if is_within)
        beyond = (record for record, is_within in usable if record.solved and not is_within)
        self.within = sorted(within, key=lambda record: (-record.size, record.bits))[:RECALLED]
        self._bits = {record.program: record.bits for record, _ in usable}
        self.beyond = sorted(beyond, key=lambda record: record.bits)[:RECALLED]

    def find(self, record: Record, framing: Framing) -> Find:
        """An old answer, with the length that it had when it was found."""
        return Find(
            framing, record.bits, record, lambda: [Draft(self._function(record))], record.lesson
        )

    def charged(self, find: Find) -> Find:
        """A call is cheap, but one of an answer to these very examples is no shorter than that."""
        called = (
            called_by(find.lesson.body, self.searcher.dictionary.definitions) if self._bits else ()
        )
        bits = max((self._bits.get(each.name, 0) for each in called), default=0)
        return evolve(find, bits=bits + 1) if bits >= find.bits else find

    def prolongations(self, judge: Judge) -> Iterator[Framing]:
        """A search that is given the old answer's output as x, to make the right one of it."""
        pairs = self.examples.pairs[:PROLONGED_EXAMPLES]
        if not self.within or len(pairs[0].inputs) == MAX_ARGUMENTS:
            return
        old, bits = self._function(self.within[0]), self.within[0].bits
        sandbox = judge.sandbox(self.searcher.python(old, pairs[0].inputs))
        examples = []
        for pair in pairs:
            if (output := sandbox(pair.inputs)) is None:
                break
            examples.append(Example((output, *pair.inputs), pair.output))

        def wrap(mend: Function) -> Iterator[Draft]:
            def whole(*inputs: Term) -> Term:
                return mend(old(*inputs), *inputs)

            yield Draft(Function.of(whole, len(old.variables)), inherited=bits)

        yield Framing("prolong", 2, examples, wrap, {"x": 48})

    def _function(self, record: Record) -> Function:
        experience = self.searcher.learner.experience
        function = function_of(experience, experience.definitions[record.program])
        shift = record.offset - self.examples.offset
        return Function.of(lambda n: function(plus(n, shift))) if shift else function
