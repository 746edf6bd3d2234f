"""Where the words and solutions that a program calls have come from."""

from attrs import frozen

from oops_search.learning.experience import Experience
from oops_search.machine.words import called_by

MAX_SOURCES = 8


@frozen
class Use:
    """`sources` are the first problems that a solution solves, or whose lessons have a word."""

    name: str
    type: str
    body: str
    sources: tuple[str, ...]


def uses_of(experience: Experience, text: str) -> tuple[Use, ...]:
    """All that a program calls, directly or not."""
    definitions = experience.definitions
    called = list(called_by(text, definitions))
    sources: dict[str, list[str]] = {each.name: [] for each in called}
    for record in experience.solved() if called else ():
        words = (w.name for w in called_by(record.lesson.body, definitions) if not w.is_solution)
        for name in sources.keys() & {record.program, *words}:
            sources[name].append(record.name)
        if all(len(names) >= MAX_SOURCES for names in sources.values()):
            break
    return tuple(
        Use(each.name, each.type, each.body, tuple(sources[each.name][:MAX_SOURCES]))
        for each in called
    )
