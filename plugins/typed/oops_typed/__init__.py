"""Assembles the default typed language from the core's instruction sets and those of plugins."""

from pathlib import Path

from oops_search import LanguageSpec, hookimpl

OOPS_API = 1


@hookimpl
def oops_languages() -> list[LanguageSpec]:
    doc = "Postfix and statically typed, with blocks for loops and conditions."
    return [
        LanguageSpec(
            "typed", ["integers", "lists", "sequences"], doc, Path(__file__).with_name("starter.db")
        )
    ]
