"""`list_plugins`: what is installed, as plain data."""

from collections.abc import Iterable
from typing import Any

from oops_search.errors import InputError
from oops_search.machine.instruction import Block, Instruction, Token, Word
from oops_search.machine.values import Kind
from oops_search.plugins.offers import LanguageSpec
from oops_search.plugins.registry import Plugin, Registry


def list_plugins(plugins: Iterable[Plugin] = (), language: str | None = None) -> dict[str, Any]:
    """Each plugin's offers, each language's tokens, and why each broken plugin failed.

    With a `language`, which may be instruction sets joined by `+`, no other is listed.
    """
    registry = Registry(plugins)
    specs = list(registry.languages)
    if language:
        sets = [each.name for each in registry.language(language).sets]
        specs = [s for s in specs if s.name == language] or [LanguageSpec(language, sets)]
    return {
        "plugins": [_plugin(name, registry) for name in registry.plugins],
        "languages": [_language(spec, registry) for spec in specs],
        "broken": [{"name": name, "error": error} for name, error in registry.broken.items()],
    }


def _plugin(name: str, registry: Registry) -> dict[str, Any]:
    return {
        "name": name,
        "instruction_sets": [offer.name for offer in registry.instruction_sets.of(name)],
        "languages": [offer.name for offer in registry.languages.of(name)],
        "verifiers": [offer.name for offer in registry.verifiers.of(name)],
        "framers": [offer.name for offer in registry.framers.of(name)],
        "exercises": [offer.name for offer in registry.exercises.of(name)],
        "sequences": [offer.name for offer in registry.sequences.of(name)],
        "painters": [offer.name for offer in registry.painters.of(name)],
        "tasks": [
            {
                "name": p.name,
                "sizes": f"{p.sizes[0]}..{p.sizes[-1]}",
                "language": p.language,
                "doc": p.doc,
            }
            for p in registry.problems.of(name)
        ],
    }


def _language(spec: LanguageSpec, registry: Registry) -> dict[str, Any]:
    about = {"name": spec.name, "doc": spec.doc, "instruction_sets": list(spec.instructions)}
    try:
        tokens = registry.language(spec.name).tokens
    except InputError as error:
        return about | {"tokens": [], "error": str(error)}
    listed = [
        {"number": number, "name": token.name, "effect": effect_of(token), "doc": token.doc}
        for number, token in tokens.items()
    ]
    return about | {"tokens": listed}


def effect_of(token: Token) -> str:
    """What a token takes from the stack and gives back, and its blocks in braces."""
    if isinstance(token, Instruction):
        blocks = [f"{{{_arrow(block)}}}" for block in token.blocks]
        return " ".join([_arrow(token), *blocks]) if token.takes or token.gives or blocks else ""
    if isinstance(token, Word) and token.arguments >= 0:
        return f"{'int ' * token.arguments}->{' int' * token.results}"
    return ""


def _arrow(typed: Instruction | Block) -> str:
    def names(kinds: Iterable[Kind]) -> list[str]:
        return [kind.name for kind in kinds]

    return " ".join([*names(typed.takes), "->", *names(typed.gives)])
