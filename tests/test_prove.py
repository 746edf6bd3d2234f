"""`prove`, its checker, and the kernel's detachment."""

import random

import pytest

from oops_search import Case, InputError, Settings, compress, report, show
from oops_search.search.replay import Verdict, run_plain
from oops_symbolic import prove
from oops_symbolic.logic.checker import AXIOMS, detach, proves
from oops_symbolic.logic.detachment import THEOREM
from oops_symbolic.logic.formulas import is_tautology, parse, prefix
from support import REGISTRY, assert_refused, loader_for, oops, oops_json

THEOREMS = [
    "P -> P",
    "(Q -> R) -> (P -> Q) -> P -> R",
    "~P -> P -> Q",
    "~~P -> P",
    "P -> ~~P",
    "P -> (P -> Q) -> Q",
    "(P -> Q) -> (~Q -> ~P)",
    "P v Q -> Q v P",
    "P ^ Q -> P",
    "P -> Q -> P ^ Q",
    "P <-> ~~P",
]
PMPROOFS = """A title
-------

Some words; and (P v Q); ! not a theorem
---------------------------------------------------------------------------

(P -> (P v P)); ! *2.07 Add (AB 3->1)
(P -> (Q -> P)); ! Result of proof
3; ! 1 step
------------------------------
((P -> Q)
 -> (P -> Q))
; ! Somebody's law (AB) (CD 7->5)
(P -> P)
; ! Result of proof
DD2
33; ! 5 steps
"""


def test_the_checker():
    assert proves("DD211", parse("(A v B) -> (A v B)"))
    for proof in ("1", "D21", "DD21", "DD2111", "DD213", "DD21x", "", "D", "D33"):
        assert not proves(proof, parse("P -> P")), proof
    assert detach(((0, 0), 1), (0, (0, 1))) is None  # It would need P = (P -> Q).


def test_the_search_detaches_as_the_checker_does():
    rng, language = random.Random(0), REGISTRY.language("detachment")
    known = {f"ax{n}": axiom for n, axiom in AXIOMS.items()}
    failures = 0
    for _ in range(300):
        major, minor = (rng.choice([*known][:: rng.choice([1, 1, 20])]) for _ in range(2))
        program, theorem = f"{major} {minor} D", detach(known[major], known[minor])
        machine = loader_for(language, "output", f"{program} end").load(Case(gives=THEOREM))
        if run_plain(machine, 10**6).verdict is Verdict.SOLVED:
            assert machine.answer() == list(prefix(theorem))
            if len(program) < 60 and len(machine.answer()) < 40 and max(machine.answer()) < 9:
                assert is_tautology(theorem)
                known[program] = theorem
        else:
            failures += 1
            assert theorem is None
    assert failures > 10 and len(known) > 50


def test_connectives():
    assert parse("A v ~A") == parse("Av~A") == parse("p | !p") == (((0,), (0,)))
    assert parse("A ∧ B → A") == parse("A and B => A") == (((0, (1,)),), 0)
    assert parse("A <-> A") == (((0, 0), ((0, 0),)),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(P -> Q) -> (Q -> P)", "not a tautology: it is false when P is false, Q is true"),
        ("P -> (Q", "column 8"),
        ("P Q", "column 3"),
        ("~" * 500 + "P", "nested"),
        (" <-> ".join("P" * 40), "symbols"),
        (" -> ".join(f"P{i}" for i in range(17)), "16 variables"),
        ("missing.txt", "no such file"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        prove(text)


def test_theorems_become_lemmas_and_steps_become_rules(tmp_path):
    kept = Settings(experience=tmp_path / "e.db", jobs=2)
    first = prove(THEOREMS, kept)
    assert first.status == "solved" and first.lemmas > len(THEOREMS) // 2
    assert all(proves(each.proof, parse(each.formula)) for each in first.proofs)
    assert any("x" in rule.split() and "D" in rule.split() for rule in first.rules.values())
    assert prove(THEOREMS, Settings(jobs=1)).proofs == first.proofs
    assert prove(THEOREMS, Settings(time=0.5, learning=False)).proved < len(THEOREMS)

    compress(kept.experience)
    again = prove(THEOREMS[-1], kept)
    assert proves(again.proof, parse(THEOREMS[-1])) and again.steps < first.steps / 10
    assert show(kept.experience, THEOREMS[0])["solutions"][0]["answer"] == "DD211"
    assert "axiom 2" in report(kept.experience)


def test_a_hard_formula_alone_is_reached_by_practice():
    text = "(A -> B) ^ (B -> C) ^ (C -> D) ^ (D -> E) ^ (E -> F) ^ (F -> G) -> (A -> G)"
    assert proves(prove(text, time=120).proof, parse(text))


def test_the_command_reads_only_statements_and_names(tmp_path):
    (tmp_path / "pm.txt").write_text(PMPROOFS, newline="\r\n")
    code, result = oops_json("prove", tmp_path / "pm.txt")
    found = [(each["name"], each["proof"]) for each in result["proofs"]]
    assert (code, found) == (0, [("*2.07", "1"), ("Somebody's law", "DD211")])
    (tmp_path / "two.txt").write_text("P -> P; P -> Q\n")
    with pytest.raises(InputError, match="line 1: put one formula on a line"):
        prove(tmp_path / "two.txt")
    (tmp_path / "bad.txt").write_text("P -> P\n\n# A comment\nP -> Q\n")
    assert_refused(oops("prove", tmp_path / "bad.txt"), "line 4", "P is true, Q is false")
