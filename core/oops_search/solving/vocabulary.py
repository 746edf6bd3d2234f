"""A language and a prior, from what the user has asked to add, drop and weigh."""

import re
from collections.abc import Iterable, Mapping

from attrs import evolve, frozen

from oops_search.errors import InputError, unknown
from oops_search.machine.instruction import Instruction
from oops_search.machine.language import END, Language
from oops_search.plugins.registry import Plugin, Registry
from oops_search.search.settings import Prior

ADDED_WEIGHT = 8


@frozen
class Vocabulary:
    """A typed language, and a prior under which every program is a formula."""

    registry: Registry
    language: Language
    prior: Prior

    @staticmethod
    def choose(
        language: str = "typed",
        add: Iterable[str | int] = (),
        drop: Iterable[str | int] = (),
        weights: Mapping[str, float] | None = None,
        plugins: Iterable[Plugin] = (),
    ) -> "Vocabulary":
        """`add` names instruction sets and numbers, and `drop` those or single instructions.

        Dropping only sets weights to 0, so it needs no new kernel.
        """
        registry = Registry(plugins)
        spoken, chosen = registry.language(language), dict[str, float]()
        for item in _names(add):
            sets = [each.name for each in spoken.sets]
            if item in spoken.numbers or re.fullmatch(r"-?[0-9]+", item):
                chosen[item] = ADDED_WEIGHT
            elif item not in sets:
                spoken = registry.language([*sets, _set_named(item, registry)])
        for item in _names(drop):
            owner = next((each for each in spoken.sets if each.name == item), None)
            chosen |= dict.fromkeys([token.name for token in owner.tokens] if owner else [item], 0)
        return Vocabulary.of(registry, spoken, Prior(chosen | dict(weights or {})))

    @staticmethod
    def of(registry: Registry, language: Language, prior: Prior) -> "Vocabulary":
        if not language.typed:
            raise InputError(f"the language {language.name!r} is untyped, so it has no Python form")
        impure = [
            t.name for t in language.tokens.values() if isinstance(t, Instruction) and not t.pure
        ]
        prior = evolve(prior, weights={**prior.weights, **dict.fromkeys(impure, 0)})
        if not prior.weigh(language)[language.numbers[END.name]]:
            raise InputError(f"every program needs {END.name!r}, so it cannot be dropped")
        return Vocabulary(registry, language, prior)


def _names(items: Iterable[str | int] | int) -> list[str]:
    listed = [items] if isinstance(items, str | int) else items
    return [name for item in listed for name in str(item).replace(",", " ").split()]


def _set_named(item: str, registry: Registry) -> str:
    """The instruction set that has this name, or an instruction of this name."""
    owners = {token.name: each.name for each in registry.instruction_sets for token in each.tokens}
    owners |= {each.name: each.name for each in registry.instruction_sets}
    if item not in owners:
        raise unknown("instruction set", item, owners)
    return owners[item]
