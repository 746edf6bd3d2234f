"""`mine`: one search, checked against every sequence of a file at once."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain
from pathlib import Path

from attrs import evolve, field, frozen

from oops_search import (
    INT,
    Learner,
    Plugin,
    Progress,
    Result,
    Searcher,
    Settings,
    Vocabulary,
    Workers,
)
from oops_sequences.oeis import names_beside, read_names, read_stripped
from oops_sequences.seams import Seam, seams_of


@frozen
class Mined:
    """`python` defines `f`, and `f(0)`, `f(1)`, ... are all the listed terms.

    `calls` has the programs of the earlier solutions that this one calls by name.
    """

    id: str
    program: str
    bits: float
    _searcher: Searcher = field(eq=False, repr=False)
    _python: str | None = field(default=None, eq=False, repr=False)
    name: str | None = None

    @property
    def python(self) -> str:
        return self._python or self._searcher.python(
            self._searcher.function(self.program, (INT,)), [0]
        )

    @property
    def calls(self) -> dict[str, str]:
        return self._searcher.dictionary.calls(self.program)

    def as_dict(self) -> dict[str, object]:
        """A line of `--out`."""
        return {
            key: getattr(self, key) for key in ("id", "name", "program", "calls", "python", "bits")
        }


@frozen(kw_only=True)
class MiningResult(Result):
    solved: int
    sequences: int
    reach: float
    _found: tuple[Mined, ...]

    @property
    def found(self) -> tuple[Mined, ...]:
        return self._found


def mine(
    stripped: str | Path,
    settings: Settings | None = None,
    *,
    names: str | Path | None = None,
    language: str = "typed",
    add: Iterable[str | int] = (),
    drop: Iterable[str | int] = (),
    weights: Mapping[str, float] | None = None,
    plugins: Iterable[Plugin] = (),
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> MiningResult:
    """Search until every sequence is solved, the time is up, or Ctrl-C is pressed.

    The `names` file is by default the one beside `stripped`.
    """
    vocabulary = Vocabulary.choose(language, add, drop, weights, plugins)
    sequences = read_stripped(Path(stripped))
    names = names or names_beside(Path(stripped))
    titles = read_names(Path(names)) if names else {}
    found: dict[str, Mined] = {}

    settings = settings or Settings()
    learner = Learner(settings, vocabulary.registry, thorough=True)

    def report(progress: Progress) -> None:
        learner.commit(soon=True)
        on_progress(evolve(progress, task=f"{len(found):,} of {len(sequences):,} solved"))

    with learner, Workers(settings, report) as workers:
        searcher = Searcher(vocabulary, workers, learner, inlined=0)
        searcher.resume("mine", sequences, keeps_finds=True)
        known = {mined.id: mined for mined in _recall(sequences, searcher)}
        with workers.until_stopped():
            for mined in chain(known.values(), _search(sequences, known, searcher)):
                found[mined.id] = evolve(mined, name=titles.get(mined.id))
        outcome = workers.outcome(bool(found))
        if not workers.interrupted:
            learner.finish(outcome["seconds"])
    return MiningResult(
        **outcome,
        solved=len(found),
        sequences=len(sequences),
        reach=searcher.reach,
        found=tuple(found[name] for name in sequences if name in found),
    )


def _recall(sequences: Mapping[str, str], searcher: Searcher) -> Iterator[Mined]:
    """Those that the experience has solved, under the same number and with the same terms."""
    experience = searcher.learner.experience
    for record in (
        experience.solved() if searcher.learner.learning.reuse or searcher.resumed else ()
    ):
        terms = f"{sequences.get(record.name)},"
        if (record.examples, record.offset) == (terms, 0) and searcher.known.has(record.program):
            program = experience.definitions[record.program].body
            yield Mined(record.name, program, record.bits, searcher)


def _search(
    sequences: Mapping[str, str], known: Collection[str], searcher: Searcher
) -> Iterator[Mined]:
    """A sequence may come again, with a faster program."""
    if len(known) == len(sequences):
        return
    # The known ones have rows too, so that a resumed search has the same as the stopped one had.
    seams = seams_of(sequences, searcher.workers.check)
    families = [seam.family(searcher.workers.check) for seam in seams]
    for seam in seams:
        seam.leave_out(known)
    if not any(seam.has_unsolved() for seam in seams):
        return
    owner = dict[object, Seam](zip(families, seams, strict=True))
    for searches in searcher.rounds(families):
        for search in searches.values():
            with closing(search):
                for find in search:
                    for name, answer, python in owner[find.framing].consider(find, searcher):
                        yield Mined(name, answer.program, answer.bits, searcher, python)
        if not any(seam.has_unsolved() for seam in seams):
            return
