"""The language and the experiment of J. Schmidhuber, "Optimal Ordered Problem Solver" (2004)."""

from pathlib import Path

from oops_search import LanguageSpec, SequenceFile, hookimpl

OOPS_API = 1


@hookimpl
def oops_languages() -> list[LanguageSpec]:
    doc = "The 73 tokens of the OOPS paper: untyped, with jumps and self-written code."
    return [LanguageSpec("classic", ["symbols", "hanoi", "general"], doc)]


@hookimpl
def oops_sequences() -> list[SequenceFile]:
    return [SequenceFile("paper", Path(__file__).with_name("paper.toml"))]
