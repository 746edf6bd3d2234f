"""Writes reference.md from the code. `make reference` runs this."""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

from importlib_metadata import distribution

import oops_search
from oops_search.listing import effect_of
from oops_search.machine.language import SYNTAX
from oops_search.plugins import hooks
from oops_search.plugins.registry import CORE, Registry

PAGE = Path(__file__).with_suffix(".md")
TOOLS = """
Case State cells path shared table window dot require overflow bounded expect_power Kind
new_plugin check_plugin
"""
METHODS = {
    "InstructionSet": "__call__ borrow word",
    "Clock": "charge",
    "Builder": "expect insert items done",
}


def page() -> str:
    return "\n\n".join(_blocks()) + "\n"


def _blocks() -> Iterator[str]:
    yield "# Reference"
    yield "`make reference` writes this page from the code. [Plugins](plugins.md) is the guide."
    specs = {name: spec for name, spec in vars(hooks).items() if name.startswith("oops_")}
    offers = {name: get_args(spec.__annotations__["return"]) for name, spec in specs.items()}
    yield "## Hooks"
    yield _table(
        ["Hook", "Lists", "Meaning"],
        ([f"`{n}`", _link(offers[n][0].__name__), inspect.getdoc(s)] for n, s in specs.items()),
    )
    offered = [kinds[0].__name__ for kinds in offers.values()]
    yield "## Classes and functions"
    for name in dict.fromkeys([*offered, *TOOLS.split(), *METHODS]):
        yield f"### {name}"
        yield from _describe(name, each := getattr(oops_search, name))
        for method in METHODS.get(name, "").split():
            yield from _describe(f"{name}.{method}", getattr(each, method))
    yield from _instructions(Registry())


def _describe(name: str, function: object) -> Iterator[str]:
    parameters = [
        p.replace(annotation=p.empty, default=_default(p))
        for p in inspect.signature(function).parameters.values()
        if p.name != "self"
    ]
    yield f"`{name}{inspect.Signature(parameters)}`"
    yield inspect.getdoc(function)


def _default(parameter: inspect.Parameter) -> object:
    """Only a plain value prints the same everywhere."""
    plain = isinstance(parameter.default, int | float | str | tuple | None)
    return parameter.default if plain or parameter.default is parameter.empty else ...


def _instructions(registry: Registry) -> Iterator[str]:
    entries = distribution("oops-search").entry_points.select(group=hooks.PROJECT)
    bundled = [CORE, *sorted(entries.names)]
    specs = (spec for plugin in bundled for spec in registry.languages.of(plugin))
    yield "## Languages"
    yield _table(
        ["Language", "Instruction sets", "About"],
        ([f"`{s.name}`", ", ".join(map(_link, s.instructions)), s.doc] for s in specs),
    )
    yield "Every typed language also has these tokens."
    yield _table(["Token", "Weight", "Meaning"], ([f"`{t.name}`", t.weight, t.doc] for t in SYNTAX))
    yield "## Instruction sets"
    yield (
        "An effect lists what a token takes from the stack, bottom first, and what it gives back. "
        "Each block that follows the token is in braces."
    )
    for plugin in bundled:
        for each in registry.instruction_sets.of(plugin):
            numbers = ", ".join(f"`{n}` ({weight:g})" for n, weight in each.constants.items())
            yield f"### {each.name}"
            yield f"From the plugin `{plugin}`{', for typed languages' * each.typed}." + (
                f" Its numbers, with their weights: {numbers}." if numbers else ""
            )
            yield _table(
                ["Token", "Effect", "Weight", "Meaning"],
                (
                    [f"`{t.name}`", effect_of(t) and f"`{effect_of(t)}`", f"{t.weight:g}", t.doc]
                    for t in each.tokens
                ),
            )


def _link(name: str) -> str:
    return f"[`{name}`](#{name.lower()})"


def _table(head: list[str], rows: Iterable[list[object]]) -> str:
    lines = (
        " | ".join(" ".join(str(cell).split()).replace("|", r"\|") for cell in row)
        for row in (head, ["---"] * len(head), *rows)
    )
    return "\n".join(f"| {line} |" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
