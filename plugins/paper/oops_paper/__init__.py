"""The language and the experiment of J. Schmidhuber, "Optimal Ordered Problem Solver" (2004).

The sequence `recursion` goes the same way without the paper's macros and boosts.
"""

from pathlib import Path

from oops_search import LanguageSpec, SequenceFile, hookimpl

OOPS_API = 1


@hookimpl
def oops_languages() -> list[LanguageSpec]:
    doc = "The 73 tokens of the OOPS paper: untyped, with jumps and self-written code."
    bare = "Typed, with general recursion and no loops. It runs all that `recursion` finds."
    return [
        LanguageSpec("classic", ["symbols", "hanoi", "general"], doc),
        LanguageSpec("recursive", ["arithmetic", "recursion", "symbols", "pegs"], bare),
    ]


@hookimpl
def oops_sequences() -> list[SequenceFile]:
    return [SequenceFile(path.stem, path) for path in sorted(Path(__file__).parent.glob("*.toml"))]
