"""Training sequences, and the TOML files that describe them."""

import math
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import field, frozen

from oops_search.durations import seconds
from oops_search.errors import InputError, unknown
from oops_search.examples.files import file_label, read_text
from oops_search.examples.messages import located
from oops_search.examples.model import Examples
from oops_search.examples.reading import read_examples
from oops_search.machine.language import Language
from oops_search.plugins.offers import Problem
from oops_search.plugins.registry import Registry
from oops_search.search.settings import Prior
from oops_search.solving.vocabulary import Vocabulary
from oops_search.training.tables import structure

MAX_FILE_BYTES = 1 << 20
MAX_SHARED = 1000
"""Every stage weighs the names in the `weights` and `boost` at the top of the file again."""
_EXCESS = re.compile(r"""(?<!\w)\d\w{250}|(?:\.[ \t]*+(?:[\w-]++|"[^"]*+"|'[^']*+')[ \t]*+){50}""")
"""A number too long for a float, or a key of so many parts that `tomllib` would crawl."""


@frozen
class Stage:
    """One problem, with the sizes to train on, in order."""

    name: str
    problem: Problem
    sizes: tuple[int, ...]
    language: Language
    prior: Prior
    time: float


@frozen
class ExamplesStage:
    """A file of examples, as for `solve`."""

    name: str
    examples: Examples
    vocabulary: Vocabulary
    time: float

    @property
    def language(self) -> Language:
        return self.vocabulary.language


@frozen
class TrainingSequence:
    """If the stages are not `ordered`, they share the time, and the easy ones get solved first.

    They then get no phase longer than the `last_ration`.
    """

    stages: Sequence[Stage | ExamplesStage]
    ordered: bool = True
    last_ration: float = math.inf


@frozen(kw_only=True)
class _Shared:
    """The keys that a stage may set for itself, or take from the top of the file."""

    language: str | None = None
    instructions: list[str] | None = None
    weights: dict[str, float] = field(factory=dict)
    boost: list[str] = field(factory=list)
    length_penalty: float | None = None
    uniform: bool | None = None
    time: float | str | None = None


@frozen(kw_only=True)
class _Stage(_Shared):
    problem: str | None = None
    examples: str | None = None
    sizes: str | int | list[int] | None = None


@frozen(kw_only=True)
class _File(_Shared):
    stage: list[_Stage]
    ordered: bool = True


def read_sequence(source: str | Path | Mapping[str, Any], registry: Registry) -> TrainingSequence:
    """The stages of a named sequence or problem, a file, or a mapping with a file's keys."""
    if isinstance(source, Mapping):
        return _stages(source, Path(), registry)
    path = Path(source)
    if isinstance(source, str) and path.name == source and not path.suffix:
        sequences, problems = registry.sequences.names(), registry.problems.names()
        if source in sequences:
            path = registry.sequences[source].path
        elif source in problems:
            return _stages({"stage": [{"problem": source}]}, Path(), registry)
        elif not os.path.isfile(path):  # noqa: PTH113 (the name may be too long for a file)
            raise unknown("training sequence or problem", source, [*sequences, *problems])
    with located(file_label(path)):
        return _stages(_table(read_text(path, MAX_FILE_BYTES)), path.parent, registry)


def _table(text: str) -> dict[str, Any]:
    if excess := _EXCESS.search(text):
        line = text.count("\n", 0, excess.start()) + 1
        raise InputError(f"line {line}: a number or a dotted key is too long")
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None


def _stages(table: Mapping[str, Any], folder: Path, registry: Registry) -> TrainingSequence:
    top = structure(table, _File)
    if not top.stage:
        raise InputError("there is no [[stage]]")
    if len(top.weights) + len(top.boost) > MAX_SHARED:
        raise InputError(f"weights and boost can have at most {MAX_SHARED:,} names for all stages")
    stages = []
    for number, stage in enumerate(top.stage, 1):
        try:
            stages.append(_stage(stage, top, folder, registry))
        except InputError as error:
            raise InputError(f"stage {number}: {error}") from None
    return TrainingSequence(stages, top.ordered)


def _stage(own: _Stage, top: _File, folder: Path, registry: Registry) -> Stage | ExamplesStage:
    if (own.problem is None) == (own.examples is None):
        raise InputError("give either 'problem' or 'examples'")
    problem = None if own.problem is None else registry.problems[own.problem]
    usual = problem.language if problem else "typed"
    language = registry.language(_language(own) or _language(top) or usual)
    penalty = next(p for p in (own.length_penalty, top.length_penalty, 1) if p is not None)
    uniform = bool(top.uniform if own.uniform is None else own.uniform)
    prior = Prior(top.weights | own.weights, (*top.boost, *own.boost), penalty, uniform)
    prior.weigh(language)
    time = seconds(top.time if own.time is None else own.time)
    if problem:
        return Stage(problem.name, problem, _sizes(own.sizes, problem), language, prior, time)
    if own.sizes is not None:
        raise InputError("a stage of 'examples' has no 'sizes'")
    path = folder / str(own.examples)
    return ExamplesStage(
        path.name, read_examples(path), Vocabulary.of(registry, language, prior), time
    )


def _language(table: _Shared) -> str | list[str] | None:
    if table.language and table.instructions:
        raise InputError("give either 'language' or 'instructions', not both")
    return table.language or table.instructions


def _sizes(written: str | int | list[int] | None, problem: Problem) -> tuple[int, ...]:
    if written is None:
        written = [size for size in problem.sizes[:100] if size <= problem.lead + 4]
    if isinstance(written, list):
        spans = [(size, size) for size in written]
    else:
        spans = [_span(text) for text in str(written).split(",")]
    sizes: list[int] = []
    for first, last in spans:
        problem.check(first)
        problem.check(last)
        if first > last or (sizes and first <= sizes[-1]):
            raise InputError(f"sizes must go upward: {written!r}")
        sizes += range(first, last + 1, problem.sizes.step)
    if not sizes:
        raise InputError("sizes is empty")
    if sizes[-1] == problem.sizes[-1]:
        raise InputError(f"sizes must stay below {sizes[-1]}, to leave a larger one for testing")
    return tuple(sizes)


def _span(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"\s*([0-9]{1,18})\s*(?:\.\.\s*([0-9]{1,18})\s*)?", text):
        return int(match[1]), int(match[2] or match[1])
    raise InputError(f'write sizes like "1..30" or "1..5, 10", not {text.strip()!r}')
