"""Holds a guided search to its share of the work, and not only of T.

A tree uses only a part of its T, and one under learned weights can use a hundred times more of it
than one under flat weights. Counts of finished phases do not depend on the threads, so neither does
the pace.
"""

import math

from oops_search.search.tree import Tree

FREE_CANDIDATES = 200
MAX_LAG = 2**12
"""A language with few programs of its own must not starve the search that has words."""


def paced(guided: Tree, plain: Tree | None, phase: float) -> float:
    """The phase to give a guided tree in place of this one, or 0 if it is to sit this round out."""
    guide = guided.loader.guide
    if not (guide and guide.paced and guided.finished):
        return phase
    last, count, _ = guided.finished
    # It may try as many candidates as the plain tree would with the same T.
    rate = plain.finished.candidates / plain.finished.phase if plain and plain.finished else 0
    allowed = FREE_CANDIDATES + rate * phase
    phase = min(phase, max(last * 2 ** math.floor(math.log2(allowed / count)), phase / MAX_LAG))
    return phase if phase > last else 0
