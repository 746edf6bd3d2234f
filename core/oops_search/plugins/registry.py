"""The registry: a value that holds what some plugins offer, by name."""

import logging
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import pluggy
from importlib_metadata import entry_points, version

import oops_search.builtin
from oops_search.errors import InputError, unknown
from oops_search.machine.instruction import InstructionSet
from oops_search.machine.language import Language
from oops_search.machine.verifier import Verifier
from oops_search.plugins import declarations, hooks, sources
from oops_search.plugins.offers import Exercises, Framer, LanguageSpec, Problem, SequenceFile
from oops_search.plugins.pictures import Painter
from oops_search.plugins.sources import Plugin as Plugin
from oops_search.search.engine import Engine

log = logging.getLogger("oops_search")

CORE = "core"


class Named(Protocol):
    @property
    def name(self) -> str: ...


T = TypeVar("T", bound=Named)


class Catalog(Generic[T]):
    """One kind of offer. A name that two plugins offer is an error for whoever asks for it."""

    def __init__(self, what: str, kind: type[T], broken: Mapping[str, str]) -> None:
        self.what = what
        self.kind = kind
        self.broken = broken
        self.offers: list[tuple[str, T]] = []

    def __iter__(self) -> Iterator[T]:
        return (item for _, item in self.offers)

    def __getitem__(self, name: str) -> T:
        found = [(plugin, item) for plugin, item in self.offers if item.name == name]
        if len(found) > 1:
            first, second = (plugin for plugin, _ in found[:2])
            raise InputError(
                f"the plugins {first!r} and {second!r} both offer the {self.what} {name!r}"
            )
        if not found:
            error = unknown(self.what, name, self.names())
            broken = ", ".join(map(repr, self.broken))
            raise (
                InputError(f"{error} (plugins that failed to load: {broken})") if broken else error
            )
        return found[0][1]

    def names(self) -> list[str]:
        return [item.name for item in self]

    def owner(self, name: str) -> str:
        return next(plugin for plugin, item in self.offers if item.name == name)

    def of(self, plugin: str) -> list[T]:
        return [item for owner, item in self.offers if owner == plugin]


class Registry:
    """The core, the installed plugins, and any `extra` ones. A broken installed one is left out."""

    def __init__(self, extra: Iterable[Plugin] = ()) -> None:
        self.plugins: list[str] = []
        self.broken: dict[str, str] = {}
        self.instruction_sets = Catalog("instruction set", InstructionSet, self.broken)
        self.languages = Catalog("language", LanguageSpec, self.broken)
        self.problems = Catalog("problem", Problem, self.broken)
        self.verifiers = Catalog("verifier", Verifier, self.broken)
        self.framers = Catalog("framer", Framer, self.broken)
        self.exercises = Catalog("maker of exercises", Exercises, self.broken)
        self.sequences = Catalog("training sequence", SequenceFile, self.broken)
        self.painters = Catalog("painter", Painter, self.broken)
        self.catalogs: dict[str, Catalog[Any]] = {
            "oops_instruction_sets": self.instruction_sets,
            "oops_languages": self.languages,
            "oops_problems": self.problems,
            "oops_verifiers": self.verifiers,
            "oops_framers": self.framers,
            "oops_exercises": self.exercises,
            "oops_sequences": self.sequences,
            "oops_painters": self.painters,
        }
        self._assemble = cache(self._new_language)
        self._engine = cache(Engine)
        self._add(CORE, oops_search.builtin)
        for entry in sorted(entry_points(group=hooks.PROJECT), key=lambda e: (e.name, e.value)):
            if fault := self._try(entry.name, entry.load):
                self.broken[entry.name] = fault
                log.warning("The plugin %r is broken, and left out: %s", entry.name, fault)
        for plugin in extra:
            name = sources.name_of(plugin)
            if fault := self._try(name, partial(sources.load, plugin)):
                raise InputError(f"the plugin {name!r} is broken: {fault}")

    def language(self, name: str | Sequence[str]) -> Language:
        """A language by its name, or by the names of its instruction sets: listed, or as `a+b`."""
        if isinstance(name, str):
            sets, named = self.instruction_sets.names(), self.languages.names()
            # A misspelt name is looked up among those that it is most like.
            nearest = [name] if name in named else get_close_matches(name, [*named, *sets], n=1)
            if "+" in name or (nearest and nearest[0] not in named):
                return self.language(name.split("+"))
            return self._assemble(name, tuple(self.languages[name].instructions))
        return self._assemble("+".join(name), tuple(name))

    def version(self, plugin: str) -> str:
        """That of the distribution which a plugin comes with, or none for a single file."""
        owners = (entry.dist for entry in entry_points(group=hooks.PROJECT, name=plugin))
        return (
            version("oops-search") if plugin == CORE else next((d.version for d in owners if d), "")
        )

    def verifiers_for(self, language: Language, needed: Iterable[str]) -> list[Verifier]:
        """Those `needed`, and those of the language's plugins, so that one kernel serves all."""
        offers = self.instruction_sets.offers
        plugins = {plugin for plugin, offered in offers if offered in language.sets}
        # An untyped machine would consult the core's verifiers after every token.
        plugins = plugins | {CORE} if language.typed else plugins - {CORE}
        related = [verifier for plugin, verifier in self.verifiers.offers if plugin in plugins]
        wanted = [self.verifiers[name] for name in needed]
        return [verifier for verifier in self.verifiers if verifier in related + wanted]

    def engine(self, language: Language, needed: Iterable[str], take_turns: bool = False) -> Engine:
        """The engine for a language and some verifiers. All that use this registry share it."""
        return self._engine(language, tuple(self.verifiers_for(language, needed)), take_turns)

    def _new_language(self, name: str, sets: tuple[str, ...]) -> Language:
        return Language(name, [self.instruction_sets[each] for each in sets])

    def _try(self, name: str, load: Callable[[], Any]) -> str | None:
        try:
            self._add(name, load())
        except (Exception, SystemExit) as error:
            return _describe(error)
        return None

    def _add(self, name: str, module: Any) -> None:
        # A manager for each plugin: pluggy would stop at the first that raises, and hide its name.
        if (stated := getattr(module, "OOPS_API", hooks.API_VERSION)) != hooks.API_VERSION:
            raise InputError(f"it is for plugin API {stated}, and this is API {hooks.API_VERSION}")
        manager = pluggy.PluginManager(hooks.PROJECT)
        manager.add_hookspecs(hooks)
        manager.register(module, name)
        manager.check_pending()
        if not manager.get_hookcallers(module):
            raise InputError("it has no function marked with @hookimpl")
        offers = []
        for hook, catalog in self.catalogs.items():
            for item in (item for items in getattr(manager.hook, hook)() for item in items):
                if not isinstance(item, catalog.kind):
                    raise InputError(f"{hook} must list {catalog.kind.__name__} objects: {item!r}")
                offers.append((catalog, item))
        declarations.check_states(module, [item for _, item in offers])
        self.plugins.append(name)
        for catalog, item in offers:
            catalog.offers.append((name, item))


def _describe(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    ours = (str(Path(__file__).parents[1]), str(Path(pluggy.__file__).parent), "<")
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [
        f for f in frames if not f.filename.startswith(ours) and "importlib" not in f.filename
    ]
    where = f" ({theirs[-1].filename}:{theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{where}"
