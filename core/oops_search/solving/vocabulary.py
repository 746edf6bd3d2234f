"""A language and a prior, from what the user has asked to add, drop and weigh."""

import re
from collections.abc import Iterable, Mapping

from oops_search.errors import InputError, unknown
from oops_search.machine.instruction import Instruction
from oops_search.machine.language import END, Language
from oops_search.plugins.registry import Registry
from oops_search.search.settings import Prior

ADDED_WEIGHT = 8


def vocabulary(
    registry: Registry,
    name: str,
    add: Iterable[str | int],
    drop: Iterable[str | int],
    weights: Mapping[str, float],
) -> tuple[Language, Prior]:
    """Dropping only sets weights to 0, so it needs no new kernel."""
    language, chosen = registry.language(name), dict[str, float]()
    for item in _names(add):
        sets = [each.name for each in language.sets]
        if item in language.numbers or re.fullmatch(r"-?[0-9]+", item):
            chosen[item] = ADDED_WEIGHT
        elif item not in sets:
            language = registry.language([*sets, _set_named(item, registry)])
    if not language.typed:
        raise InputError(f"the language {language.name!r} is untyped, so it has no Python form")
    for item in _names(drop):
        owner = next((each for each in language.sets if each.name == item), None)
        chosen |= dict.fromkeys([token.name for token in owner.tokens] if owner else [item], 0)
    # Only a formula can be written as a Python function.
    impure = [t.name for t in language.tokens.values() if isinstance(t, Instruction) and not t.pure]
    prior = Prior(chosen | dict(weights) | dict.fromkeys(impure, 0))
    if not prior.weigh(language)[language.numbers[END.name]]:
        raise InputError(f"every program needs {END.name!r}, so it cannot be dropped")
    return language, prior


def _names(items: Iterable[str | int]) -> list[str]:
    listed = [items] if isinstance(items, str) else items
    return [name for item in listed for name in str(item).replace(",", " ").split()]


def _set_named(item: str, registry: Registry) -> str:
    """The instruction set that has this name, or an instruction of this name."""
    owners = {token.name: each.name for each in registry.instruction_sets for token in each.tokens}
    owners |= {each.name: each.name for each in registry.instruction_sets}
    if item not in owners:
        raise unknown("instruction set", item, owners)
    return owners[item]
