"""`prove`: proofs from the three axioms, for one formula or a file of them."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from attrs import frozen

from oops_search import InputError, Plugin, Progress, Result, Settings, located
from oops_symbolic.logic.checker import proves
from oops_symbolic.logic.formulas import parse
from oops_symbolic.logic.lemmas import DOMAIN, LANGUAGE
from oops_symbolic.logic.prover import Prover
from oops_symbolic.logic.statements import Statement, read_statements
from oops_symbolic.running import running

log = logging.getLogger("oops_search")
MAX_PROOF = 20_000_000


@frozen
class Proved:
    """`proof` is in D-notation, from the axioms alone, or None if none was found."""

    name: str
    formula: str
    proof: str | None


@frozen(kw_only=True)
class Proofs(Result):
    """`proof` is that of a single formula. `rules` has the derived rules, as programs."""

    proof: str | None
    proofs: tuple[Proved, ...]
    proved: int
    lemmas: int
    rules: dict[str, str]

    def __str__(self) -> str:
        def lines() -> Iterator[str]:
            yield from (f"{each.name}  {each.proof or 'not found'}" for each in self.proofs)
            learned = f"{self.lemmas:,} lemmas and {len(self.rules)} derived rules"
            yield f"{self.proved:,} of {len(self.proofs):,} proved, with {learned}"

        return self.proof or "\n".join(lines())


def prove(
    theorems: str | Path | Iterable[str],
    settings: Settings | None = None,
    *,
    time: float | str | None = None,
    plugins: Iterable[Plugin] = (),
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Proofs:
    """Prove a formula, several, or those in a file. One formula has 30 seconds by default."""
    statements, settings = _statements(theorems), settings or Settings()
    if len(statements) == 1 or time is not None:
        settings = settings.for_one_problem(time)
    proofs, too_long = dict[int, str](), set[str]()
    with running(DOMAIN, statements, (LANGUAGE, "goals"), settings, plugins, on_progress) as run:
        prover = Prover((each.formula for each in statements), run.learner, run.workers)

        def confirm() -> None:
            for i, (statement, goal) in enumerate(zip(statements, prover.theorems, strict=True)):
                if not (goal.cost or i in proofs):
                    proof = prover.shelf.named(goal.rule)
                    if proof.length > MAX_PROOF:
                        too_long.add(statement.name)
                        continue
                    if not proves(text := str(proof), statement.formula):
                        raise RuntimeError(f"the checker rejects the proof of {statement.text}")
                    proofs[i] = text
                    program = f"{goal.rule} end"
                    prover.shelf.record(statement.name, statement.text, text, program, proof)
            run.workers.task = f"{len(proofs):,} of {len(statements):,} proved"

        with run.workers.until_stopped():
            prover.search(confirm)
        for name in sorted(too_long):
            log.warning("The proof of %s has over %d steps, and is left out.", name, MAX_PROOF)
        words = run.learner.experience.words
        return Proofs(
            **run.workers.outcome(len(proofs) == len(statements)),
            proof=proofs.get(0) if len(statements) == 1 else None,
            proofs=tuple(Proved(s.name, s.text, proofs.get(i)) for i, s in enumerate(statements)),
            proved=len(proofs),
            lemmas=len(prover.shelf.places),
            rules={each.name: each.body for each in words if each.language == LANGUAGE},
        )


def _statements(theorems: str | Path | Iterable[str]) -> list[Statement]:
    if isinstance(theorems, str) and not _is_file_name(theorems):
        return [Statement(theorems, theorems, parse(theorems))]
    if isinstance(theorems, str | Path):
        return read_statements(Path(theorems))
    statements = []
    for number, text in enumerate(theorems, 1):
        with located(f"formula {number}"):
            statements.append(Statement(text, text, parse(text)))
    if not statements:
        raise InputError("there is no formula")
    return statements


def _is_file_name(text: str) -> bool:
    """A tautology is no single word, and has no lone slash, nor a full stop but that of `-.`."""
    bare = text.replace("-.", "").replace("\\/", "").replace("/\\", "")
    is_name = text.isalnum() and len(text) > 3
    return os.path.isfile(text) or is_name or (bool({*"./"} & {*bare}) and ">" not in text)  # noqa: PTH113
