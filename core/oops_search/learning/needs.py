"""What an experience needs of the installed plugins, and whether they still mean the same."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from oops_search.errors import InputError
from oops_search.kernel.fingerprint import meaning
from oops_search.learning.records import Record
from oops_search.learning.storage import Need
from oops_search.learning.verifying import still_solves
from oops_search.machine.instruction import Instruction, Token, Word
from oops_search.machine.language import Language
from oops_search.machine.words import called_by, spell_type
from oops_search.plugins.registry import Registry

if TYPE_CHECKING:
    from oops_search.learning.experience import Experience

SET, PROBLEM = "instruction set", "problem"
WITNESSES = 50
"""So many of the solutions that use a changed instruction are run again."""
Meanings = Mapping[tuple[str, str], str]
"""A digest for each language and token: its type, a space, and a hash of its code."""


def need(registry: Registry, kind: str, name: str) -> Need:
    catalog = registry.instruction_sets if kind == SET else registry.problems
    plugin = catalog.owner(name)
    return Need(kind, name, plugin, registry.version(plugin))


def of_language(registry: Registry, language: Language) -> tuple[list[Need], Meanings]:
    meanings = {(language.key, t.name): _digest(language, t) for t in language.tokens.values()}
    return [need(registry, SET, each.name) for each in language.sets], meanings


def _digest(language: Language, token: Token) -> str:
    # To an untyped program, a token's number is data.
    about: tuple[object, ...] = (0 if language.typed else language.numbers[token.name],)
    if isinstance(token, Instruction):
        parts = sorted((part for part in token.parts if not part.passive), key=lambda p: p.__name__)
        methods = (member for part in parts for member in vars(part).values() if callable(member))
        kind = spell_type(token.takes, token.blocks, token.gives)
        return f"{kind} {meaning((*about, token.function, *methods))}"
    if isinstance(token, Word):
        about += (token.arguments, token.results, token.body)
    return f" {meaning(about)}"


def check(experience: "Experience", stored: Meanings) -> bool:
    """Refuse an experience that the plugins no longer serve. True if their code has changed.

    Code may change for many reasons, so its meaning is judged by the solutions that use it.
    """
    registry, title = experience.registry, experience.storage.title
    for each in experience.needs:
        catalog = registry.instruction_sets if each.kind == SET else registry.problems
        if each.name not in catalog.names():
            state = "broken" if each.plugin in registry.broken else "missing"
            plugin = f"{each.plugin!r} {each.version}".rstrip()
            raise InputError(
                f"{title} needs the {each.kind} {each.name!r} of the plugin {plugin}, which is "
                f"{state}; install it, or name its file with --plugin"
            )
    now: dict[tuple[str, str], str] = {}
    for key in {language for language, _ in stored}:
        now |= of_language(registry, experience.language(key))[1]
    changed = {key: digest for key, digest in stored.items() if now.get(key) != digest}
    if changed:
        retyped = {k for k, d in changed.items() if k not in now or _type(d) != _type(now[k])}
        _run_witnesses(experience, {*changed}, retyped)
    return bool(changed)


def _type(digest: str) -> str:
    return digest.rpartition(" ")[0]


def _run_witnesses(
    experience: "Experience", changed: set[tuple[str, str]], retyped: set[tuple[str, str]]
) -> None:
    def refuse(tokens: set[tuple[str, str]], why: str) -> InputError:
        names = ", ".join(sorted({repr(name) for _, name in tokens}))
        return InputError(
            f"{experience.storage.title}: the meaning of {names} has changed since it was stored, "
            f"and {why}; restore the instruction, or start a new experience"
        )

    for each in experience.definitions.values():
        if gone := {(each.language, name) for name in each.body.split()} & retyped:
            raise refuse(gone, "a stored program no longer fits its type")
    left = dict.fromkeys(changed, WITNESSES)
    for record in experience.records.values():
        used = _tokens(experience, record) & changed
        if any(left[token] > 0 for token in used):
            if not still_solves(experience, record):
                raise refuse(used, f"the solution of {record.name!r} fails")
            for token in used:
                left[token] -= 1


def _tokens(experience: "Experience", record: Record) -> set[tuple[str, str]]:
    language = experience.language(record.lesson.language)
    if not language.typed:  # It may run any of them, by number.
        return {(language.key, name) for name in language.numbers}
    called = called_by(record.program, experience.definitions)
    return {(each.language, name) for each in called for name in each.body.split()}
