"""Stored solutions, brought back into a form that runs."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from oops_search.export.sandbox import Sandbox
from oops_search.export.writer import parameters_for, to_python
from oops_search.learning.records import Record, parse_examples
from oops_search.machine.language import Language
from oops_search.machine.machine import Store
from oops_search.machine.terms import Function, to_function
from oops_search.machine.words import Definition
from oops_search.search.levin import Workers
from oops_search.search.loader import Loader
from oops_search.search.replay import Verdict, replay
from oops_search.search.settings import Settings

if TYPE_CHECKING:
    from oops_search.learning.experience import Experience

WITNESSED = 6
"""So many of a generated problem's sizes are kept, for running its solver again."""


def spell_code(
    language: Language, store: Store, start: int, after: Store, sizes: Sequence[int]
) -> str:
    """An untyped program depends on its address, the code before it, and that code's numbering.

    The solver that it has replaced has a number only in the store `after` it.
    """
    before = "" if language.typed else language.spell(store.tokens[: start - 1])
    return json.dumps(
        {
            "sizes": sizes[:WITNESSED],
            "before": before,
            "frozen": store.programs,
            "after": after.programs,
        }
    )


def code_of(language: Language, record: Record, program: Definition) -> tuple[Store, int, Store]:
    """The store that ends with a generated problem's program, its address, and the store after."""
    code = json.loads(record.code)
    before, own = (tuple(map(language.number, t.split())) for t in (code["before"], program.body))
    store, after = (Store(before + own, tuple(map(tuple, code[k]))) for k in ("frozen", "after"))
    return store, len(before) + 1, after


def function_of(experience: "Experience", program: Definition) -> Function:
    return to_function(experience.dictionary(program.language).tree(program), len(program.takes))


def python_of(experience: "Experience", program: Definition) -> str:
    dictionary, function = experience.dictionary(program.language), function_of(experience, program)
    return to_python(dictionary, function, parameters_for(program.takes))


def still_solves(experience: "Experience", record: Record) -> bool:
    """Run a solution on its examples, or on the first few cases of its generator."""
    program, registry = experience.definitions[record.program], experience.registry
    if record.stated:  # Its command checks it whenever it is recalled.
        return True
    if record.examples:
        sandbox = Sandbox(python_of(experience, program))
        wrong = (e for e in parse_examples(record.examples, record.offset) if not sandbox.gives(e))
        # To run out of steps shows nothing: when it was found, it could look its calls up.
        return next(wrong, None) is None or sandbox.left < 0
    problem, language = registry.problems[record.name], experience.language(program.language)
    engine = registry.engine(language, [problem.verifier])
    loader = Loader(
        engine, registry.verifiers[problem.verifier], *code_of(language, record, program)[:2]
    )
    with Workers(Settings(jobs=1)) as workers:
        sizes = json.loads(record.code)["sizes"]
        return all(
            replay(loader, problem.task(n), workers).verdict is Verdict.SOLVED for n in sizes
        )
