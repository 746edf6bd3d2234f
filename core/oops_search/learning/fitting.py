"""Counts the choices that lessons are made of, for `search.bias` to estimate from."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from oops_search.learning.records import CALLS, Lesson
from oops_search.machine.dictionary import Dictionary
from oops_search.machine.instruction import Token
from oops_search.machine.rules import Context, Kinds, Place
from oops_search.machine.words import SOLUTION, Definition
from oops_search.search.bias import NUMBER, Choice, Choices, History, remember, situation
from oops_search.search.library import symbol_name

IN_WORDS = "words"
_PARTICULARS = re.compile(rf"(?<!\S)(-?[0-9]+|{SOLUTION}\w+)")


def count_choices(
    lessons: Sequence[Lesson], dictionary: Dictionary, learned: Iterable[Definition]
) -> Choices:
    """The lessons are of one language, which can use the `learned` words and solutions.

    Lessons that differ only in their numbers and calls count as one.
    The body of each of its words is a lesson too, so that what a word hides is not forgotten.
    """
    language = dictionary.language
    own: dict[str, Token | None] = {**language.named, **dict.fromkeys(map(str, language.constants))}
    shelves = {symbol_name(each): each for each in learned}
    words = {name: each for name, each in shelves.items() if not each.is_solution}
    extras: Mapping[str, Mapping[str, Token | None]] = {
        "": own | words,
        NUMBER: {NUMBER: None},
        CALLS: {name: each for name, each in shelves.items() if each.is_solution},
    }

    @cache
    def view(context: Context, stack: Kinds, offers: str) -> tuple[str, str]:
        offered = (pair for key in ("", *offers.split()) for pair in extras[key].items())
        menu = " ".join(name for name, token in offered if context.allows(token, stack))
        return situation(context, stack), menu

    @cache
    def step(place: Place, name: str, offers: str) -> tuple[Place, str, str, str]:
        token = dictionary.lookup(name)
        symbol = (
            symbol_name(token) if isinstance(token, Definition) else name if name in own else NUMBER
        )
        return places(place.after(token)), symbol, *view(place.context, place.stack, offers)

    def count(lesson: Lesson, holes: Mapping[str, Token], weight: float = 1) -> None:
        place = places(Place(Context(lesson.signature.takes, lesson.signature.gives)))
        history: History = ()
        for name in lesson.body.split():
            if name in holes:
                place, history = places(place.after(holes[name])), ()
            else:
                place, symbol, where, menu = step(place, name, lesson.offers)
                choices[Choice(lesson.domain, where, " ".join(history), menu, symbol)] += weight
                history = remember(history, symbol)

    # With one object for each place, the caches need not compare them.
    places: Callable[[Place], Place] = cache(lambda place: place)
    choices = defaultdict[Choice, float](float)
    skeletons = [(each.domain, _PARTICULARS.sub("", each.body)) for each in lessons]
    alike = Counter(skeletons)
    for lesson, skeleton in zip(lessons, skeletons, strict=True):
        count(lesson, {}, 1 / alike[skeleton])
    for word in words.values():
        if word.language == language.key:
            count(Lesson(IN_WORDS, word.language, word.body, word.type), word.holes)
    return choices
