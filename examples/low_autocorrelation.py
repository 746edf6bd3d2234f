"""Design a radar pulse: 13 signs whose autocorrelations are as small as can be.

Their energy is at least 6, as six of the twelve shifts leave an odd count of products.
"""

from oops_search import maximize

N = 13


def merit(bits: int) -> int:
    """Minus the sum of the squared autocorrelations."""
    energy = 0
    for shift in range(1, N):
        correlation = 0
        for i in range(N - shift):
            correlation += 1 - 2 * ((bits >> i ^ bits >> (i + shift)) & 1)
        energy += correlation**2
    return -energy


def report(better):
    signs = "".join("+-"[better.p >> i & 1] for i in range(N))
    print(f"{signs}  energy {-better.value}")


if __name__ == "__main__":
    maximize(merit, time="2m", within=range(2**N), cost=N * N, enough=-6, on_improvement=report)
