"""Checks a proof in D-notation from the three axioms. It shares no code with the search."""

from functools import lru_cache
from typing import Any

Formula = Any
"""A variable is an integer, `(a,)` is ~a, and `(a, b)` is a -> b."""

AXIOMS: dict[str, Formula] = {
    "1": (0, (1, 0)),
    "2": ((0, (1, 2)), ((0, 1), (0, 2))),
    "3": (((0,), (1,)), (1, 0)),
}


def proves(proof: str, formula: Formula) -> bool:
    """Whether the formula is an instance of what the proof concludes."""
    stack: list[Formula] = []
    for step in reversed(proof):
        if step in AXIOMS:
            stack.append(AXIOMS[step])
        elif step == "D" and len(stack) >= 2:
            stack.append(detach(stack.pop(), stack.pop()))
            if stack[-1] is None:
                return False
        else:
            return False
    return len(stack) == 1 and match(stack[0], formula, {})


def match(pattern: Formula, formula: Formula, values: dict[int, Formula]) -> bool:
    """Whether some `values` for its variables turn the pattern into the formula."""
    if isinstance(pattern, int):
        return bool(values.setdefault(pattern, formula) == formula)
    if isinstance(formula, int) or len(pattern) != len(formula):
        return False
    return all(match(*pair, values) for pair in zip(pattern, formula, strict=True))


@lru_cache(maxsize=1 << 14)
def detach(major: Formula, minor: Formula) -> Formula | None:
    """The most general result of modus ponens, with variables numbered as they first appear."""
    bound: dict[int, Formula] = {}
    names: dict[int, int] = {}

    def apart(formula: Formula) -> Formula:
        return ~formula if isinstance(formula, int) else tuple(map(apart, formula))

    def meant(formula: Formula) -> Formula:
        while isinstance(formula, int) and formula in bound:
            formula = bound[formula]
        return formula

    def occurs(variable: int, formula: Formula) -> bool:
        if isinstance(formula := meant(formula), int):
            return formula == variable
        return any(occurs(variable, part) for part in formula)

    def unify(a: Formula, b: Formula) -> bool:
        a, b = meant(a), meant(b)
        if isinstance(a, tuple) and isinstance(b, tuple):
            return len(a) == len(b) and all(map(unify, a, b))
        variable, value = (a, b) if isinstance(a, int) else (b, a)
        if variable == value:
            return True
        if occurs(variable, value):
            return False
        bound[variable] = value
        return True

    def written(formula: Formula) -> Formula:
        if isinstance(formula := meant(formula), int):
            return names.setdefault(formula, len(names))
        return tuple(map(written, formula))

    is_implication = isinstance(major, tuple) and len(major) == 2
    return written(major[1]) if is_implication and unify(major[0], apart(minor)) else None
