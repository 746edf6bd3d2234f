"""`make_starter`: words and weights, without answers, from the exercises that plugins invent."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from random import Random

from attrs import evolve

from oops_search.errors import InputError
from oops_search.examples.reading import read_examples
from oops_search.learning.compression import compress
from oops_search.learning.experience import Experience
from oops_search.learning.learner import Learner
from oops_search.plugins.registry import Plugin
from oops_search.results import Progress
from oops_search.search.levin import Workers
from oops_search.search.settings import Learning, Settings
from oops_search.solving.vocabulary import Vocabulary
from oops_search.training.sequence import ExamplesStage, TrainingSequence
from oops_search.training.trainer import Trainer, TrainingResult

EXERCISES = 150
LAST_RATION = 2**32
"""The limit is a phase, not a time, so that every machine builds the same starter."""


def make_starter(
    path: str | Path,
    settings: Settings | None = None,
    *,
    language: str = "typed",
    count: int | None = None,
    plugins: Iterable[Plugin] = (),
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> TrainingResult:
    """Solve `count` exercises of each maker, and write what they teach to a new experience."""
    if Path(path).exists():
        raise InputError(f"{path} exists, and will not be overwritten")
    vocabulary = Vocabulary.choose(language, plugins=plugins)
    # Without reuse, no word can call an answer.
    settings = evolve(
        settings or Settings(), learning=Learning(reuse=False), experience=None, fresh=True
    )
    sequence = TrainingSequence([*_exercises(vocabulary, count or EXERCISES)], False, LAST_RATION)
    with (
        Experience(path, vocabulary.registry) as starter,
        Learner(settings, vocabulary.registry) as learner,
    ):
        workers = Workers(settings, on_progress)
        workers.long_run = math.inf  # It takes no experience, so it could not be continued.
        result = Trainer(sequence, learner, workers, lambda _: None).train()
        compress(learner.experience)
        learner.fit()
        starter.rewrite(learner.experience.words, {})
        starter.weigh(learner.experience.choices, 0)
    return result


def _exercises(vocabulary: Vocabulary, count: int) -> Iterator[ExamplesStage]:
    makers = [(maker, Random(maker.name)) for maker in vocabulary.registry.exercises]
    for number in range(count):
        for maker, rng in makers:
            with suppress(InputError):
                examples = read_examples(maker.make(rng))
                yield ExamplesStage(f"{maker.name} {number}", examples, vocabulary, math.inf)
