"""Copies of a plugin's instructions and verifiers that hold each call against what is declared."""

import copy
from collections.abc import Callable, Iterable, Sequence
from functools import cache, wraps
from typing import Any

from attrs import evolve

from oops_search.authoring.findings import Tally
from oops_search.kernel.plain import UNDONE
from oops_search.machine.instruction import Instruction, InstructionSet, Token
from oops_search.machine.language import Language
from oops_search.machine.misfits import misfit
from oops_search.machine.parts import Clock
from oops_search.machine.state import Cells, Illegal, State, fields_of, links_of
from oops_search.machine.values import Builder
from oops_search.machine.verifier import Verifier


def locate(function: Callable[..., Any]) -> str:
    code = function.__code__
    return f"{code.co_filename}:{code.co_firstlineno}: {function.__name__}"


def contents(parts: Iterable[State]) -> dict[str, object]:
    """The fields that backtracking undoes and that are not 0, by names such as `Row.lit[3]`."""
    values: dict[str, object] = {}
    for part in parts:
        for name, field in fields_of(type(part)).items():
            if field.storage in UNDONE:
                title, value = f"{type(part).__name__}.{name}", getattr(part, name)
                if isinstance(value, Cells):
                    values |= {f"{title}[{i}]": x + 0 for i, x in value.written.items() if x}
                elif value:
                    values[title] = value + 0
    return values


class Spy:
    def __init__(self, own: Iterable[Token], tally: Tally) -> None:
        self.own = set(own)
        self.tally = tally
        self.finished: set[Token] = set()
        """The instructions that have given a result."""
        self.results: dict[tuple[Token, str], str] = {}
        self.language = cache(self._language)

    def _language(self, language: Language) -> Language:
        sets: list[InstructionSet] = [copy.copy(each) for each in language.sets]
        for each in sets:
            each.tokens = [
                self._instruction(t) if isinstance(t, Instruction) and t in self.own else t
                for t in each.tokens
            ]
        return Language(language.name, sets)

    def _instruction(self, token: Instruction) -> Instruction:
        function, stateless = token.function, token.parts <= {Clock, Builder} and not token.blocks

        def spied(*arguments: object) -> object:
            result = function(*arguments)
            self._check_result(function, result)
            self.finished.add(token)
            if stateless:
                given, now = repr([a for a in arguments if not isinstance(a, State)]), repr(result)
                then = self.results.setdefault((token, given), now)
                fault = f"{locate(function)} names no State, yet gave {then} and {now} for {given}"
                self.tally.note("purity", function, None if then == now else fault)
            return result

        return evolve(token, function=spied)

    def verifier(self, verifier: Verifier) -> Verifier:
        function = verifier.function

        @wraps(function)
        def spied(*parts: State) -> bool:
            watched = list(_reach(parts))
            before, result = contents(watched), function(*parts)
            changed = sorted(name for name, _ in before.items() ^ contents(watched).items())
            fault = (
                f"{locate(function)} is a verifier, yet changes {changed[0]}" if changed else None
            )
            self.tally.note("purity", function, fault)
            self._check_result(function, result)
            return result

        return Verifier(verifier.name, spied)

    def _check_result(self, function: Callable[..., Any], result: object) -> None:
        fault = misfit(function, result)
        self.tally.note("effects", function, fault and f"{locate(function)}: {fault}")
        if fault:
            raise Illegal


def _reach(parts: Sequence[State]) -> Iterable[State]:
    """The parts and those that they refer to, less the machine's own bookkeeping."""
    found = list(parts)
    for part in found:
        linked = (getattr(part, name) for name in links_of(type(part)))
        found += [each for each in linked if each not in found and not each.passive]
    return (part for part in found if not part.passive)
