"""The span of some complex vectors, grown one at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.complex128]
INDEPENDENT = 1e-6


class Span:
    def __init__(self, size: int) -> None:
        self.vectors: list[Vector] = []
        self._basis = np.zeros((size, size), complex)

    def outside(self, vector: Vector) -> Vector:
        """What is left of a vector. The second pass removes what rounding has left of the first."""
        basis = self._basis[: len(self.vectors)]
        for _ in range(2):
            vector = vector - (basis @ vector.conj()).conj() @ basis
        return vector

    def add(self, vector: Vector, least: float = INDEPENDENT) -> bool:
        """Whether it has that part of its length outside the span, and so was added."""
        rest = self.outside(vector)
        if not norm(rest) > least * norm(vector):
            return False
        self._basis[len(self.vectors)] = rest / norm(rest)
        self.vectors.append(vector)
        return True

    def combination(self, vector: Vector, least: float) -> dict[int, complex]:
        """The coefficients that give a vector of the span, as far as they matter to that part."""
        lengths = np.array(list(map(norm, self.vectors)))
        units = np.array(self.vectors).T / lengths
        triangle = self._basis[: len(lengths)].conj()
        rough = np.linalg.solve(triangle @ units, triangle @ vector)
        used = np.flatnonzero(abs(rough) > least * norm(vector))
        exact = np.linalg.lstsq(units[:, used], vector)[0] / lengths[used]
        return dict(zip(used.tolist(), exact.tolist(), strict=True))


def norm(vector: Any) -> float:
    return float(np.sqrt(np.vdot(vector, vector).real))
