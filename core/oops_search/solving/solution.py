"""What `solve` returns."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from html import escape
from textwrap import indent, shorten
from typing import Any

from attrs import frozen

from oops_search.examples.model import Value
from oops_search.results import Result, Status
from oops_search.solving.judge import Partial


@frozen(kw_only=True)
class Explanation:
    """A program that fits every example, with the share of belief in all that behave as it does.

    For a sequence it has the `next` terms. For a table, `differs` is an input on which it disagrees
    with the best program, and its own output there.
    """

    program: str
    python: str
    bits: float
    weight: float
    next: list[int | None] | None = None
    differs: tuple[tuple[Value, ...], Value | None] | None = None


@frozen(kw_only=True)
class Solution(Result):
    """Call it like the function that it has found. `programs` has the best first, then its rivals.

    `reach` is the length in bits up to which all programs were tried. `missing` has the terms of a
    sequence that were given as unknown, by index. `calls` has the earlier solutions that the
    programs call by name.
    """

    program: str | None = None
    calls: Mapping[str, str] = {}
    python: str | None = None
    next: list[int | None] | None = None
    missing: Mapping[int, int | None] | None = None
    bits: float | None = None
    data_bits: float
    reach: float
    reason: str
    programs: tuple[Explanation, ...] = ()
    partial: Partial | None = None
    examples: int

    @cached_property
    def function(self) -> Callable[..., Any]:
        if self.python is None:
            raise ValueError(f"there is no program to call. {self.reason}")
        space: dict[str, Any] = {}
        exec(self.python, space)
        function: Callable[..., Any] = space["f"]
        return function

    def __call__(self, *arguments: Any) -> Any:
        # NumPy's integers would wrap.
        plain = (value.tolist() if hasattr(value, "tolist") else value for value in arguments)
        return self.function(
            *(list(value) if isinstance(value, tuple) else value for value in plain)
        )

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"

    def _lines(self) -> Iterator[str]:
        if self.python:
            yield self.python
            yield f"program  {self.program}"
            yield from (f"  where  {name} is {body}" for name, body in self.calls.items())
        for index, term in (self.missing or {}).items():
            yield f"missing  f({index}) = {_terms([term])}"
        if self.next:
            yield f"next     {_terms(self.next)}"
        yield f"status   {self.status.replace('_', ' ')}: {self.reason}"
        if len(self.programs) > 1:
            yield "\nweight   bits  program"
            for each in self.programs:
                yield f"{each.weight:6.1%} {each.bits:6.1f}  {each.program}"
                if each.next:
                    yield f"{'':15}next: {_terms(each.next)}"
                elif each.differs:
                    yield f"{'':15}differs: {applied(*each.differs)}"
        if near := self.partial:
            miss = near.first_miss
            yield f"\nThe nearest program is right on {near.matched} of {near.tried} examples:\n"
            yield indent(near.python, "    ")
            yield f"There {applied(miss.inputs, near.gives)}; the example has {_show(miss.output)}."
        if self.status is Status.NOT_FOUND:
            yield ADVICE


ADVICE = """
Things to try:
  - Check the examples: one wrong value rules out the right program.
  - Allow more time. Each doubling reaches programs about one bit longer.
  - Favour instructions that you expect (--weight comb=30), or drop others (--drop xor).
  - Add a number that matters (--add 17), or an instruction of your own (--plugin, --add).
  - Give some small examples: the search needs a few that fit 64 bits."""


def _terms(terms: list[int | None]) -> str:
    return ", ".join("?" if term is None else str(term) for term in terms)


def _show(value: Value) -> str:
    return (
        shorten(str(list(value)), 200, placeholder=" ...]")
        if isinstance(value, tuple)
        else str(value)
    )


def applied(inputs: tuple[Value, ...], output: Value | None) -> str:
    result = "has no value" if output is None else f"= {_show(output)}"
    return f"f({', '.join(map(_show, inputs))}) {result}"
