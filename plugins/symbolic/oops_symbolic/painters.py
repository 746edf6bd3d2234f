"""Pictures for a report: a fitted curve, and a proof tree."""

from oops_search import Curve, Plot, Points, Subject, Tree
from oops_symbolic.logic.checker import AXIOMS, Formula, detach
from oops_symbolic.logic.formulas import spell

MAX_STEPS = 2000


def curve(subject: Subject) -> Plot:
    xs, ys, fitted = zip(*subject.data["points"], strict=True)
    return Plot([Points(xs, ys, "data"), Curve(xs, fitted, "formula")], *subject.data["axes"])


def proof(subject: Subject) -> Tree | None:
    """Only a theorem that was asked for has its proof written out."""
    if not set(subject.answer) <= set("D123") or len(subject.answer) > MAX_STEPS:
        return None
    stack: list[tuple[Formula, Tree]] = []
    for step in reversed(subject.answer):
        if step == "D":
            (major, first), (minor, second) = stack.pop(), stack.pop()
            theorem = detach(major, minor)
            stack.append((theorem, Tree(spell(theorem), (first, second), "D")))
        else:
            stack.append((AXIOMS[step], Tree(spell(AXIOMS[step]), note=f"axiom {step}")))
    return stack[0][1]
