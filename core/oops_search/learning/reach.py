"""Which words and solutions carry over to a language."""

from collections.abc import Iterable
from functools import cache

from oops_search.learning.experience import Experience
from oops_search.machine.language import LITERAL, MIN_LITERAL, Language
from oops_search.machine.syntax import is_tree
from oops_search.machine.words import HOLES


class Reach:
    """A program carries over if the language has the very instructions that it uses.

    None may be among those `dropped`.
    """

    def __init__(
        self, experience: Experience, language: Language, dropped: Iterable[str] = ()
    ) -> None:
        self.experience = experience
        self.language = language
        self.dropped = set(dropped)
        self.has_trees = language.typed and all(
            is_tree(t) for name, t in language.named.items() if name not in self.dropped
        )
        """Without trees, a call could not be written out."""
        self._shared = cache(self._shared_with)
        self._known: dict[str, bool] = {}

    def has(self, name: str) -> bool:
        """Whether a search in the language can call the word or solution of this name."""
        if (known := self._known.get(name)) is None:
            if definition := self.experience.definitions.get(name):
                shared = self._shared(definition.language)
                names = {*definition.body.split()}
                known = bool(shared and names) and all(map(self.has, names - shared))
            else:
                known = name.lstrip("-").isdigit() and MIN_LITERAL <= int(name) < LITERAL
            self._known[name] = known = known and name not in self.dropped
        return known

    def _shared_with(self, key: str) -> set[str]:
        other = self.experience.language(key)
        if not (self.has_trees and other.typed):
            return set()
        ours = self.language.named
        return {
            *HOLES,
            *(name for name, t in other.named.items() if ours.get(name) is t),
        } - self.dropped
