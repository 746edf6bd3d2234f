"""Models that are linear in their terms, and the choice of the terms that pay for themselves."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from attrs import frozen

from oops_symbolic.fitting.data import Data, Floats, Link
from oops_symbolic.fitting.terms import ONE, Term

MAX_TERMS = 10
COEFFICIENT_BITS = 4
"""Besides its precision."""
INDEPENDENT = 1e-7


@frozen(eq=False)
class Model:
    """The first coefficient is the intercept. `bits` is the length of it and its residuals."""

    link: Link
    terms: tuple[Term, ...]
    coefficients: Floats
    bits: float


def orthonormal(rows: Iterable[Floats], most: int) -> Iterator[tuple[int, Floats]]:
    """The index of each row that is independent of those before, and what is new in it."""
    basis = None
    for index, row in enumerate(rows):
        basis = np.zeros((0, len(row))) if basis is None else basis
        new = row - (basis @ row) @ basis
        new -= (basis @ new) @ basis
        if len(basis) < most and INDEPENDENT**2 * (row @ row) < new @ new < math.inf:
            basis = np.vstack([basis, new / math.sqrt(new @ new)])
            yield index, basis[-1]


def pruned(data: Data, link: Link, terms: Iterable[Term]) -> Iterator[Model]:
    """The models that are left as the terms are dropped, each time the least worth its bits."""
    kept = [ONE, *sorted(dict.fromkeys(terms), key=data.term_bits)]
    weighted = [link.weights * data.row(term) for term in kept]
    usable = [index for index, _ in orthonormal(weighted, max(data.n * 2 // 3, 2))]
    kept, target = [kept[i] for i in usable], link.weights * link.target
    sizes = np.array([math.sqrt(weighted[i] @ weighted[i]) for i in usable])
    # All that follows needs only this small triangle, whose last column stands for the target.
    triangle: Any = np.linalg.qr(np.column_stack([*(weighted[i] for i in usable), target]), "r")
    triangle[:, :-1] /= sizes
    while len(kept) > 1 and kept[0] is ONE:
        inverse = np.linalg.inv(triangle[:-1, :-1])
        shares, squares = inverse @ triangle[:-1, -1], triangle[-1, -1] ** 2
        noise = math.sqrt(squares / data.n) + data.floor
        costs = COEFFICIENT_BITS + np.log2(1 + abs(shares) / noise)
        costs[1:] += [data.term_bits(term) for term in kept[1:]]
        if len(kept) <= 1 + MAX_TERMS:
            coefficients = shares / sizes
            errors = data.y - link.inverse(coefficients @ np.array(list(map(data.row, kept))))
            if (total := errors @ errors) < math.inf:
                bits = link.bits + costs.sum() + data.normal_bits(total)
                yield Model(link, tuple(kept[1:]), coefficients, bits)
        losses = data.normal_bits(squares + shares**2 / (inverse**2).sum(axis=1)) - costs
        worst = 1 + int(np.argmin(losses[1:]))
        triangle = np.linalg.qr(np.delete(triangle, worst, axis=1), "r")
        sizes = np.delete(sizes, worst)
        del kept[worst]


def best_pairs(
    data: Data, link: Link, base: Sequence[Term], pool: Sequence[Term], count: int
) -> Iterator[tuple[Term, Term]]:
    """Two terms may explain much together that neither does alone."""
    rows = link.weights * np.array([link.target, *map(data.row, pool)])
    sizes = np.einsum("ij,ij->i", rows, rows)
    for _, known in orthonormal((link.weights * data.row(t) for t in (ONE, *base)), data.n // 2):
        rows -= np.outer(rows @ known, known)
    lengths = np.einsum("ij,ij->i", rows, rows)
    rows = np.where((lengths > 1e-12 * sizes)[:, None], rows / np.sqrt(lengths)[:, None], 0)
    alone, overlap = rows[1:] @ rows[0], rows[1:] @ rows[1:].T
    gains = (alone - alone[:, None] * overlap) ** 2 / np.maximum(1 - overlap**2, 1e-9)
    seconds = gains.argmax(axis=1)
    left = np.maximum(1 - alone**2 - gains[np.arange(len(pool)), seconds], 0)
    costs = np.array([data.term_bits(term) for term in pool])
    lengths = data.normal_bits(left * lengths[0]) + costs + costs[seconds]
    return ((pool[i], pool[seconds[i]]) for i in np.argsort(lengths, kind="stable")[: 2 * count])
