"""How the weights moved. The file has only their last fit, so the lessons are counted again."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from oops_search.learning.experience import Experience
from oops_search.learning.fitting import IN_WORDS, count_choices
from oops_search.learning.reach import Reach
from oops_search.learning.records import Lesson
from oops_search.machine.language import CLOSE, END
from oops_search.search.settings import Prior

PERIODS = 32
SAMPLE = 200
"""So many of each period's lessons are counted."""
SHOWN = 6


class Move(NamedTuple):
    """How often a token was taken when it could be: by its `prior`, and then up to each period.

    `surprise` is how badly the prior explains the count: the deviance of a Poisson law.
    """

    token: str
    prior: float
    rates: list[float]
    surprise: float


class Tally:
    def __init__(self, periods: int) -> None:
        self.taken, self.offered, self.expected = [0.0] * periods, [0.0] * periods, 0.0

    def move(self, token: str) -> Move:
        taken, expected = sum(self.taken), self.expected
        prior = expected / (sum(self.offered) or 1)
        totals = zip(accumulate(self.taken), accumulate(self.offered), strict=True)
        rates = [chosen / max(offered, chosen) if offered else prior for chosen, offered in totals]
        gain = taken * math.log(taken / expected) if taken and expected else 0
        return Move(token, prior, rates, gain - taken + expected if expected else taken)


def moves(experience: Experience) -> dict[str, list[Move]]:
    """The tokens that moved most in each way, under a heading."""
    lessons = experience.lessons()
    periods = min(len(lessons), PERIODS)
    tallies = defaultdict[str, Tally](lambda: Tally(periods))
    by_language = defaultdict[str, list[Lesson]](list)
    for lesson in _sample(lessons, periods):
        by_language[lesson.language].append(lesson)
    for key, own in by_language.items():
        _count(experience, key, own, tallies)
    ranked = sorted(
        (tally.move(token) for token, tally in tallies.items() if token not in _CLOSERS),
        key=lambda move: -move.surprise,
    )
    groups = {
        "Rose": [move for move in ranked if 0 < move.prior < move.rates[-1]],
        "Fell": [move for move in ranked if move.prior > move.rates[-1]],
        "New": [move for move in ranked if not move.prior and move.rates[-1]],
    }
    return {heading: group[:SHOWN] for heading, group in groups.items() if group}


_CLOSERS = (CLOSE.name, END.name)


def _sample(lessons: Sequence[Lesson], periods: int) -> Iterator[Lesson]:
    """Each has the number of its period for a domain, so that one count keeps them apart."""
    for period in range(periods):
        first, stop = (len(lessons) * n // periods for n in (period, period + 1))
        for lesson in lessons[first : stop : math.ceil((stop - first) / SAMPLE)]:
            yield lesson._replace(domain=str(period))


def _count(
    experience: Experience, key: str, lessons: list[Lesson], tallies: defaultdict[str, Tally]
) -> None:
    language = experience.language(key)
    reach = Reach(experience, language)
    learned = (each for each in experience.definitions.values() if reach.has(each.name))
    menus = defaultdict[tuple[int, str], float](float)
    for choice, count in count_choices(lessons, experience.dictionary(key), learned).items():
        if choice.domain != IN_WORDS:
            tallies[choice.token].taken[int(choice.domain)] += count
            menus[int(choice.domain), choice.menu] += count
    weights = {language.spell([n]): weight for n, weight in Prior().weigh(language).items()}
    for (period, menu), count in menus.items():
        total = sum(weights.get(token, 0) for token in menu.split()) or 1
        for token in menu.split():
            tallies[token].offered[period] += count
            tallies[token].expected += count * weights.get(token, 0) / total
