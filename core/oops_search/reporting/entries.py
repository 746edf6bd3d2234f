"""What the page lists: each problem, each word, and each former solution that is still called."""

import logging
from collections.abc import Iterator
from functools import cache
from typing import Any

from oops_search.errors import InputError
from oops_search.learning.experience import Experience
from oops_search.learning.records import Record, is_sequence
from oops_search.learning.verifying import code_of, python_of
from oops_search.machine.words import Definition, called_by

log = logging.getLogger("oops_search")

MANY = 10_000
EXCERPT = 100
"""So many characters of a problem's examples are shown."""


class Entries:
    """Entries are numbered, the records first. `uses` has those that each calls directly."""

    def __init__(self, experience: Experience) -> None:
        self.experience = experience
        definitions = experience.definitions
        self.records = records = list(experience.records.values())
        self.numbers: dict[str, int] = {}
        """The entry that a token stands for: of a program's problems, the first."""
        for number, record in enumerate(records):
            self.numbers.setdefault(record.program, number)
        texts = [f"{r.lesson.body} {definitions[r.program].body}" for r in records]
        called = called_by(" ".join([*(w.name for w in experience.words), *texts]), definitions)
        self.others = [each for each in called if each.name not in self.numbers]
        self.numbers |= {each.name: n for n, each in enumerate(self.others, len(records))}
        self.uses = [
            {self.numbers[name] for name in self.numbers.keys() & text.split()} - {number}
            for number, text in enumerate([*texts, *(each.body for each in self.others)])
        ]
        self._functions: dict[str, int] = {}
        self._python = cache(self._python_of)

    def name(self, number: int) -> str:
        return self._entry(number).name

    def is_word(self, number: int) -> bool:
        entry = self._entry(number)
        return isinstance(entry, Definition) and not entry.is_solution

    def text(self, number: int) -> str:
        """What was written, with its calls."""
        entry = self._entry(number)
        if isinstance(entry, Definition):
            return entry.body
        return entry.lesson.body or self.experience.definitions[entry.program].body

    def data(self) -> dict[str, Any]:
        """For the script. Many programs share functions, so each one's source is there once."""
        if len(self.records) > MANY:
            log.info("Writing %s solutions as Python.", f"{len(self.records):,}")
        entries = [*map(self._of_record, self.records), *map(self._of_definition, self.others)]
        for entry, uses in zip(entries, self.uses, strict=True):
            if uses:
                entry["uses"] = sorted(uses)
        return {"entries": entries, "functions": list(self._functions)}

    def _entry(self, number: int) -> Record | Definition:
        beyond = number - len(self.records)
        return self.records[number] if beyond < 0 else self.others[beyond]

    def _of_definition(self, definition: Definition) -> dict[str, Any]:
        return {
            "name": definition.name,
            "kind": "replaced" if definition.is_solution else "word",
            "token": definition.name,
            "program": definition.body,
            "type": definition.type,
        }

    def _of_record(self, record: Record) -> dict[str, Any]:
        program = self.experience.definitions[record.program]
        candidates, steps, seconds = record.cost
        return {
            "name": record.name,
            "kind": "solved" if record.solved else "uncertain",
            "token": program.name,
            "program": program.body,
            "lesson": record.lesson.body,
            "domain": record.lesson.domain,
            "size": record.size,
            "cost": [round(record.bits, 1), candidates, steps, round(seconds, 3)],
            **dict(self._particulars(record, program)),
        }

    def _particulars(self, record: Record, program: Definition) -> Iterator[tuple[str, object]]:
        if about := record.stated:
            yield from ((key, str(about[key])) for key in ("statement", "answer"))
            yield "why", "This program stands for its answer, and has no Python form."
            return
        language = self.experience.language(program.language)
        if record.examples:
            yield "examples", _excerpt(record.examples)
        if not language.typed:
            store, address, _ = code_of(language, record, program)
            yield "address", address
            yield "frozen", [language.spell(p) for p in store.listing()[len(language.words) :]]
            yield "why", "An untyped program has no Python form."
        elif record.examples or self.experience.dictionary(program.language).is_formula(
            program, recursive=True
        ):
            yield self._python(program)
        else:
            yield "why", "This program has effects, and so no Python form."

    def _python_of(self, program: Definition) -> tuple[str, object]:
        try:
            parts = python_of(self.experience, program).rstrip().split("\n\n\n")
        except InputError as error:
            return "why", f"This program has no Python form: {error}."
        return "python", [self._functions.setdefault(p, len(self._functions)) for p in parts]


def _excerpt(examples: str) -> str:
    start = examples[:EXCERPT]
    if len(examples) > EXCERPT:
        start = start[: start.rfind("," if is_sequence(examples) else "\n") + 1 or EXCERPT] + "…"
    return start.rstrip(",\n")
