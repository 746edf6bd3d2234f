"""`show` and `compress`: look into an experience, and rewrite it more compactly."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from attrs import asdict

from oops_search.database import FORMAT
from oops_search.errors import unknown
from oops_search.learning import compression
from oops_search.learning.compression import Compression
from oops_search.learning.experience import COMPRESSED, Experience
from oops_search.learning.learner import Learner
from oops_search.learning.records import Record
from oops_search.learning.uses import uses_of
from oops_search.learning.verifying import python_of
from oops_search.machine.words import Definition
from oops_search.plugins.registry import Plugin, Registry
from oops_search.search.settings import Settings


def show(
    path: str | Path, name: str | None = None, plugins: Iterable[Plugin] = ()
) -> dict[str, Any]:
    """What an experience holds, as plain data; or all about the problem or word of a `name`."""
    with Experience(path, Registry(plugins), written=False) as experience:
        records, words = list(experience.records.values()), experience.words
        calls = experience.tokens()
        if name is not None:
            known = [*(r.name for r in records), *(word.name for word in words)]
            records = [record for record in records if name in (record.name, record.program)]
            words = [word for word in words if word.name == name]
            if not (records or words):
                raise unknown("problem or word", name, known)
        return {
            "format": FORMAT,
            "plugins": {need.plugin: need.version for need in experience.needs},
            "tokens": calls.total(),
            "solutions": [_solution(experience, r, calls, name is not None) for r in records],
            "words": [_word(experience, word, calls, name is not None) for word in words],
            "weights": _weights(experience) if name is None else {},
        }


def _solution(
    experience: Experience, record: Record, calls: Counter[str], fully: bool
) -> dict[str, Any]:
    program, lesson = experience.definitions[record.program], record.lesson
    about = {
        "name": record.name,
        "status": "solved" if record.solved else "uncertain",
        "language": lesson.language,
        "size": record.size,
        "program": program.body,
        "word": program.name,
        "called": calls[program.name],
        "domain": lesson.domain,
        "lesson": lesson.body,
        "bits": record.bits,
        "work": record.work,
        **record.cost._asdict(),
    }
    if stated := record.stated:
        about |= {"statement": stated["statement"], "answer": stated["answer"]}
    if fully:
        about["uses"] = [asdict(use) for use in uses_of(experience, lesson.body)]
        if record.examples:
            about |= {"examples": record.examples, "python": python_of(experience, program)}
        elif record.is_generated and not lesson.body:
            code = json.loads(record.code)
            about |= {"address": len(code["before"].split()) + 1, "frozen": len(code["frozen"])}
    return about


def _word(
    experience: Experience, word: Definition, calls: Counter[str], fully: bool
) -> dict[str, Any]:
    about: dict[str, Any] = {
        "name": word.name,
        "type": word.type,
        "body": word.body,
        "called": calls[word.name],
    }
    return (
        about | {"uses": [asdict(use) for use in uses_of(experience, word.name)]}
        if fully
        else about
    )


def _weights(experience: Experience) -> dict[str, dict[str, float]]:
    """How often each token was taken when it could be, in each domain, the commonest first."""
    taken, menus, offered = (defaultdict[tuple[str, str], float](float) for _ in range(3))
    for choice, count in experience.choices.items():
        taken[choice.domain, choice.token] += count
        menus[choice.domain, choice.menu] += count
    for (domain, menu), count in menus.items():
        for token in menu.split():
            offered[domain, token] += count
    weights: dict[str, dict[str, float]] = {}
    for (domain, token), count in sorted(taken.items(), key=lambda item: -item[1]):
        weights.setdefault(domain, {})[token] = count / max(offered[domain, token], count)
    return weights


def compress(path: str | Path, plugins: Iterable[Plugin] = ()) -> Compression:
    """Make words of what recurs in an experience, rewrite it with them, and refit its weights."""
    registry = Registry(plugins)
    with Experience(path, registry, written=False):  # Only a search may make a new file.
        pass
    learner = Learner(Settings(experience=path, fresh=True), registry)
    with learner.experience:
        result = compression.compress(learner.experience)
        learner.experience.mark(COMPRESSED, learner.solved)
        learner.fit()
        return result
