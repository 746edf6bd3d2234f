"""Points from which a run that learns can go on exactly as if it had never stopped."""

import logging
import zlib
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve, frozen

from oops_search.learning.experience import FITTED, Experience
from oops_search.learning.learner import Learner
from oops_search.learning.records import Lesson, Record
from oops_search.learning.storage import AUTHOR
from oops_search.machine.words import Definition, parse_type
from oops_search.search.bias import Choice, Choices, Ints
from oops_search.search.ledger import pack
from oops_search.search.levin import Workers
from oops_search.search.settings import Cost

log = logging.getLogger("oops_search")


@frozen(eq=False)
class Knowledge:
    """All that a learner's guides are made from, at one moment. The file soon moves on from it."""

    definitions: Mapping[str, Definition]
    records: Mapping[str, Record]
    choices: Choices
    marks: Mapping[str, int]
    solved: int
    values: Mapping[str, Ints]
    extended: frozenset[str]

    @staticmethod
    def of(learner: Learner) -> "Knowledge":
        learner.commit()
        known, shelver = learner.experience, learner.shelver
        return Knowledge(
            dict(known.definitions),
            dict(known.records),
            known.choices,
            dict(known.marks),
            learner.solved,
            dict(shelver.values),
            frozenset(shelver.extended),
        )

    def restore(self, learner: Learner) -> None:
        """What came later is forgotten, but not by the file."""
        known, shelver = learner.experience, learner.shelver
        known.definitions.clear()
        known.definitions |= self.definitions
        known.records, known.choices = dict(self.records), self.choices
        known.marks, learner.solved = Counter(self.marks), self.solved
        shelver.values, shelver.extended = dict(self.values), set(self.extended)
        learner.forget_guides()

    def written(self) -> list[object]:
        values = b"".join(each.astype("<i8").tobytes() for each in self.values.values())
        return [
            [(d.name, d.type, d.body, d.language) for d in self.definitions.values()],
            list(self.records.items()),
            list(self.choices.items()),
            self.marks,
            self.solved,
            {name: len(each) for name, each in self.values.items()},
            b64encode(zlib.compress(values, 1)).decode(),
            sorted(self.extended),
        ]

    @staticmethod
    def read(written: Any) -> "Knowledge":
        definitions, records, choices, marks, solved, lengths, packed, extended = written
        cells = np.frombuffer(zlib.decompress(b64decode(packed)), "<i8")
        spans = pairwise(np.cumsum([0, *lengths.values()]).tolist())
        return Knowledge(
            {n: Definition(n, "", *parse_type(t), body, key) for n, t, body, key in definitions},
            {k: Record._make((*r[:-2], Lesson(*r[-2]), Cost(*r[-1]))) for k, r in records},
            {Choice(*choice): count for choice, count in choices},
            marks,
            solved,
            {name: cells[start:stop] for name, (start, stop) in zip(lengths, spans, strict=True)},
            frozenset(extended),
        )


class Milestones:
    """Each is what the learner knew and a state of the caller's, in a form that JSON can hold.

    The run must have been named with `Workers.resume`. `state` and `knowledge` start as those of
    the latest milestone of the stopped run, if there is one.
    """

    def __init__(self, learner: Learner, workers: Workers) -> None:
        self.learner = learner
        self.checkpoint = checkpoint = workers.checkpoint
        checkpoint.commit, checkpoint.furnish = learner.commit, self._furnish
        saved: list[Any] = checkpoint.milestone() or [None, None]
        self.state, written = saved
        self.knowledge = Knowledge.read(written) if written else None
        if learner.experience.lasting:
            learner.experience.storage.author = self._author

    @property
    def _author(self) -> int:
        return int(self.checkpoint.run[:15], 16)

    def rewind(self) -> Any:
        """Take the learner back to the milestone, and give its state. None if that will not do."""
        experience, then = self.learner.experience, self.knowledge
        if then is None:
            return None
        solved = sum(record.solved for record in then.records.values())
        if self.learner.solved > solved and experience.marks[AUTHOR] != self._author:
            log.info(
                "Another run has added solutions since. This one will use them, so only its "
                "searches that use nothing learned go on from where they were."
            )
            return None
        then.restore(self.learner)
        return self.state

    @contextmanager
    def recalled(self) -> Iterator[None]:
        """The learner is as it was at the milestone, but only for a while."""
        assert self.knowledge
        now, then = Knowledge.of(self.learner), self.knowledge
        then.restore(self.learner)
        try:
            yield
        finally:
            both = {**then.definitions, **now.definitions}
            now = evolve(now, definitions=both, values=then.values, extended=then.extended)
            now.restore(self.learner)

    def mark(self, state: object, learned: bool = True) -> None:
        """Unless something has been `learned`, the knowledge stays that of the last milestone."""
        if learned or self.knowledge is None:
            self.knowledge = Knowledge.of(self.learner)
        knowledge = self.knowledge
        self.checkpoint.mark(lambda: pack([state, knowledge.written()]))

    def _furnish(self, path: Path) -> None:
        ours = self.learner.experience
        with Experience(path, ours.registry) as kept:
            kept.storage.author = self._author
            kept.definitions |= ours.definitions
            kept.add((each, ours.definitions[each.program]) for each in ours.records.values())
            kept.weigh(ours.choices, ours.marks[FITTED])
            for name, solved in ours.marks.items():
                kept.mark(name, solved)
