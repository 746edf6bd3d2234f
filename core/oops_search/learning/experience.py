"""An experience in memory. What is added goes through to its file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Self

from oops_search.learning import needs
from oops_search.learning.records import Lesson, Record
from oops_search.learning.storage import AUTHOR, Storage
from oops_search.machine.dictionary import Dictionary
from oops_search.machine.language import Language
from oops_search.machine.words import Definition, called_by
from oops_search.plugins.registry import Registry
from oops_search.search.bias import Choices

FITTED, COMPRESSED = "fitted", "compressed"


class Experience:
    """It sees what other runs have added to the file up to the moment that it is opened.

    `definitions` has the words, and the program of every solution. One that ships with its plugins
    need not be `checked` against them.
    """

    def __init__(
        self,
        path: str | Path | None,
        registry: Registry,
        written: bool = True,
        checked: bool = True,
    ) -> None:
        self.registry = registry
        self.lasting = path is not None
        self.storage = storage = Storage(path, written)
        self.dictionary = cache(lambda key: Dictionary(self.language(key), self.definitions))
        self._languages: set[str] = set()
        self._needs_of = cache(lambda key: needs.of_language(registry, self.language(key)))
        try:
            with storage.transaction(written=False):
                self.definitions, self.records = storage.definitions(), storage.records()
                self.choices, self.marks = storage.choices(), storage.marks()
                self.needs, meanings = storage.needs(), storage.meanings()
            if any(record.program not in self.definitions for record in self.records.values()):
                raise storage.damaged("the program of a solution is missing")
            if checked and needs.check(self, meanings) and written:
                with self._change():
                    self._languages = {language for language, _ in meanings}
        except BaseException:
            storage.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.storage.close()

    def language(self, key: str) -> Language:
        return self.registry.language(key.split("+"))

    @property
    def words(self) -> list[Definition]:
        return [each for each in self.definitions.values() if not each.is_solution]

    def solved(self) -> Iterator[Record]:
        return (record for record in self.records.values() if record.solved)

    def lessons(self) -> list[Lesson]:
        """Oldest first. A thousand problems that one program solves teach no more than one."""
        return list(dict.fromkeys(record.lesson for record in self.solved() if record.lesson.body))

    def tokens(self) -> Counter[str]:
        """Those of the lessons and the words: the description that compression shortens."""
        bodies = [each.body for each in self.lessons()] + [each.body for each in self.words]
        return Counter(" ".join(bodies).split())

    def add(self, solutions: Iterable[tuple[Record, Definition]]) -> int:
        """Commit those that beat what any run has stored, and count those new to this run."""
        storage, count, added = self.storage, 0, dict[str, Record]()
        with self._change():
            for record, program in solutions:
                key = record.key
                ours, stored = (
                    added.get(key) or self.records.get(key),
                    storage.records(key).get(key),
                )
                # The file may be ahead of this run, which goes its own way all the same.
                if ours is None or record.beats(ours):
                    count += record.solved and not (ours and ours.solved)
                    self.definitions.setdefault(program.name, program)
                    added[key] = record
                    if stored is None or record.beats(stored):
                        self._put(record)
                        if record.solved and self.lasting:
                            storage.put_mark(AUTHOR, storage.author)
        # Only now: after a failed commit, a second try must not take them for stored.
        self.records |= added
        return count

    def rewrite(self, words: Iterable[Definition], lessons: Mapping[Lesson, Lesson]) -> None:
        """Commit new and reworded words, with the lessons that use them."""
        storage, words = self.storage, list(words)
        self.definitions |= {word.name: word for word in words}
        with self._change():
            for word in words:
                self._put_called(word.name)
            storage.put_definitions(words, replace=True)
            for record in list(self.records.values()):
                if record.lesson in lessons:
                    self._amend(record, record._replace(lesson=lessons[record.lesson]))

    def refute(self, record: Record) -> None:
        """A solver has failed a case: nothing is to learn from it, and any other may replace it."""
        if record.solved:
            with self._change():
                self._amend(record, record._replace(solved=False, size=0))

    def weigh(self, choices: Choices, solved: int) -> None:
        """The file keeps the weights of whichever run knew the most solutions."""
        self.choices = choices
        if self.lasting:
            with self.storage.transaction():
                if solved >= self.storage.marks()[FITTED]:
                    self.storage.put_choices(choices)

    def mark(self, name: str, solved: int) -> None:
        self.marks[name] = solved
        with self.storage.transaction():
            self.storage.put_mark(name, max(solved, self.storage.marks()[name]))

    def _amend(self, old: Record, new: Record) -> None:
        self.records[new.key] = new
        if self.storage.holds(old):
            self._put(new)

    def _put(self, record: Record) -> None:
        self._put_called(f"{record.program} {record.lesson.body}")
        self.storage.put_record(record)
        if self.lasting and record.is_generated:
            self.storage.put_needs([needs.need(self.registry, needs.PROBLEM, record.name)], {})

    def _put_called(self, text: str) -> None:
        """The file gets its own copy of a starter's word, which a later release may not have."""
        called = list(called_by(text, self.definitions))
        self.storage.put_definitions(called)
        self._languages |= {each.language for each in called}

    @contextmanager
    def _change(self) -> Iterator[None]:
        """A transaction, which also notes what the `_languages` of its programs need and mean."""
        with self.storage.transaction():
            self._languages = set()
            yield
            for key in sorted(self._languages) if self.lasting else ():
                self.storage.put_needs(*self._needs_of(key))
