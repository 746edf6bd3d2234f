"""What one run knows: when it learns from its experience, and what it then offers a search."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from time import perf_counter
from typing import Any, Self

from oops_search.examples.model import Examples
from oops_search.learning.compression import compress
from oops_search.learning.experience import COMPRESSED, FITTED, Experience
from oops_search.learning.fitting import count_choices
from oops_search.learning.reach import Reach
from oops_search.learning.records import Lesson, Record, spell_examples
from oops_search.learning.shelving import Shelver
from oops_search.machine.language import Language
from oops_search.machine.words import SOLUTION, Definition
from oops_search.plugins.registry import Registry
from oops_search.search.bias import Choices, ContextBias, merged
from oops_search.search.loader import Guide
from oops_search.search.settings import Cost, Prior, Settings

SHARE, KINDRED_SHARE = 1 / 2, 3 / 4
"""Of each phase. The starting prior keeps the rest, which bounds the cost of being misled."""
STARTER_SHARE, STARTER_BITS = 1 / 4, 22
"""A starter alone knows nothing of the user's problems, and helps only with long programs."""
MAX_LESSONS = 20_000
"""Weights are fitted to so many of the latest lessons."""
REFIT, RECOMPRESS = 1 / 200, 1 / 8
"""The solutions must have grown by these parts, so that learning costs a fixed amount for each."""
LEARNED_PER_SECOND = 2000
NO_COST = Cost()
COMMIT_SECONDS = 0.1
"""Solutions that come quicker than this share a transaction."""


class Learner:
    """A `thorough` one serves searches of minutes, which can afford more to set them up."""

    def __init__(self, settings: Settings, registry: Registry, thorough: bool = False) -> None:
        self.learning = learning = settings.learning
        self.thorough = thorough
        self.experience = experience = Experience(settings.experience, registry)
        self.starting: list[Choices] = []
        if not settings.fresh and (learning.weights or learning.compression):
            sets = set(registry.instruction_sets.names())
            whole = (spec for spec in registry.languages if sets >= {*spec.instructions})
            for path in filter(None, (spec.starter for spec in whole)):
                with Experience(path, registry, written=False, checked=False) as starter:
                    self.starting.append(starter.choices)
                    for word in starter.words:
                        experience.definitions.setdefault(word.name, word)
        self.solved = sum(1 for _ in experience.solved())
        self.shelver = Shelver(experience, learning, 200 if thorough else 5)
        self._guides = cache(self._guide)
        self._waiting: list[tuple[Record, Definition]] = []
        self._committed = -COMMIT_SECONDS

    def __enter__(self) -> Self:
        # A run that was killed has left solutions that nothing has learned from.
        if self.solved <= LEARNED_PER_SECOND:
            self.learn()
        return self

    def __exit__(self, *failure: object) -> None:
        with self.experience:
            self.commit()

    def record(self, record: Record, program: Definition, soon: bool = False) -> None:
        """Commit a solution now, or `soon`: then the caller sees to it that `commit` follows."""
        self._waiting.append((record, program))
        self.commit(soon)

    def commit(self, soon: bool = False) -> None:
        if self._waiting and not (soon and perf_counter() < self._committed + COMMIT_SECONDS):
            self.solved += self.experience.add(self._waiting)
            self._waiting, self._committed = [], perf_counter()

    def recall(self, examples: Examples) -> Iterator[tuple[Record, bool]]:
        """The problems that begin as this one does, and whether each has no example beyond it."""
        text = spell_examples(examples)
        for record in self.experience.records.values() if self.learning.reuse else ():
            within = text.startswith(record.examples)
            if record.examples and (within or record.examples.startswith(text)):
                yield record, within

    def recall_problem(self, name: str | None, language: Language) -> Record | None:
        """The record of a generated problem in a language, or without a name the latest one."""
        records = reversed(self.experience.records.values()) if self.learning.reuse else ()
        own = (r for r in records if r.is_generated and r.lesson.language == language.key)
        return next((record for record in own if name in (None, record.name)), None)

    def state(
        self,
        name: str,
        statement: str,
        answer: str,
        lesson: Lesson,
        *,
        data: object = None,
        bits: float = 0,
        work: int = 0,
        cost: Cost = NO_COST,
    ) -> str:
        """Keep the answer to a problem that a command has stated, unless one with less `work` is.

        The lesson's body, if any, becomes a solution that programs can call by the name returned.
        Answers that come in quick succession wait for `commit`.
        """
        body, dictionary = lesson.body, self.experience.dictionary(lesson.language)
        if body:
            body = str(dictionary.write_out(dictionary.parse(body, lesson.signature.takes)))
        program = Definition.of(SOLUTION, body, lesson.language, lesson.signature)
        self.experience.definitions.setdefault(program.name, program)
        code = json.dumps({"statement": statement, "answer": answer, "data": data})
        name = name.encode(errors="replace").decode()
        record = Record(name, "", 0, 1, True, program.name, code, float(bits), work, lesson, cost)
        self.record(record, program, soon=True)
        return program.name

    def recall_stated(self, domain: str) -> Iterator[tuple[Record, dict[str, Any]]]:
        """A domain's stated problems, oldest first. The caller must check an answer again."""
        for record in list(self.experience.solved()) if self.learning.reuse else ():
            if record.lesson.domain == domain and (stated := record.stated):
                yield record, stated

    def guide(self, language: Language, prior: Prior, kindred: bool = False) -> Guide | None:
        """What has been learned for a language, if anything. It is the same until `learn`.

        It gets a larger share if the problem is `kindred` to the earlier ones by design.
        """
        if not language.typed:
            return None
        usual, weights = Prior(uniform=prior.uniform).weigh(language), prior.weigh(language)
        changed = (n for n, weight in usual.items() if weights[n] != weight)
        emphasis = ((language.spell([n]), weights[n] / (usual[n] or 1)) for n in changed)
        share = KINDRED_SHARE if kindred or self.thorough else SHARE
        return self._guides(language, tuple(emphasis), prior.dropped(language), share)

    @property
    def unlearned(self) -> float:
        """The part of the solutions that have come since the last `learn`."""
        return 1 - self.experience.marks[FITTED] / self.solved if self.solved else 0

    def learn(self, poll: Callable[[], None] = lambda: None) -> None:
        """Compress and fit again, if enough is new."""
        self.commit()
        experience, learning = self.experience, self.learning
        if not any((learning.weights, learning.reuse, learning.compression)):
            return
        if self.unlearned >= REFIT:
            if (
                learning.compression
                and experience.marks[COMPRESSED] <= (1 - RECOMPRESS) * self.solved
            ):
                compress(experience, poll)
                experience.mark(COMPRESSED, self.solved)
            self.fit()

    def finish(self, seconds: float) -> None:
        """Learn for the sake of later runs, unless that would take longer than this one has.

        Ctrl-C cuts it short, and loses no result.
        """
        if self.experience.lasting and self.solved <= LEARNED_PER_SECOND * (1 + seconds):
            with suppress(KeyboardInterrupt):
                self.learn()

    def fit(self) -> None:
        experience = self.experience
        by_language, choices = defaultdict[str, list[Lesson]](list), []
        for lesson in experience.lessons()[-MAX_LESSONS:] if self.learning.weights else ():
            by_language[lesson.language].append(lesson)
        for key, lessons in by_language.items():
            reach = Reach(experience, experience.language(key))
            learned = (each for each in experience.definitions.values() if reach.has(each.name))
            choices.append(count_choices(lessons, experience.dictionary(key), learned))
        if self.learning.weights:
            experience.weigh(merged(choices), self.solved)
        experience.mark(FITTED, self.solved)
        self.forget_guides()

    def forget_guides(self) -> None:
        self._guides.cache_clear()

    def _guide(
        self,
        language: Language,
        emphasis: tuple[tuple[str, float], ...],
        dropped: frozenset[str],
        share: float,
    ) -> Guide | None:
        library = self.shelver.library(Reach(self.experience, language, dropped))
        choices = merged([self.experience.choices, *self.starting])
        bias = None
        if self.learning.weights and choices:
            shelves = (shelf.symbol.name for shelf in library.shelves)
            names = [*language.numbers, *map(str, language.constants), *shelves]
            bias = ContextBias(choices, names, dict(emphasis), self.thorough)
        if not (bias or library.shelves):
            return None
        if self.starting and not (self.solved or self.experience.choices):
            return Guide(library, bias, STARTER_SHARE, first_bits=STARTER_BITS)
        # A thorough search soon has weights of its own, and would only be held back.
        return Guide(library, bias, share, paced=not self.thorough)
