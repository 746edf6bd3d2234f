"""OOPS on whole training sequences."""

from itertools import pairwise
from types import ModuleType

import pytest

from oops_search import TEXTBOOK, Case, Problem, Settings, Shortcuts, hookimpl, run, train
from support import oops_json


def sequence(*stages, **top):
    return top | {"stage": [{"problem": name, "sizes": sizes} for name, sizes in stages]}


def plugin_with(problem):
    module = ModuleType("local")
    module.oops_problems = hookimpl(lambda: [problem])
    return module


def test_the_papers_experiment():
    status, result = oops_json("train", "paper", "--fresh")
    assert (status, result["status"]) == (0, "solved")
    strings, hanoi = result["stages"]
    assert [(s["name"], s["size"], s["general"]) for s in result["stages"]] == [
        ("ones-twos", 30, True),
        ("hanoi", 20, True),
    ]
    assert strings["program"] in hanoi["frozen"]
    assert min(result["shortcuts"].values()) >= 0 < result["candidates"] < result["steps"]
    assert run(strings["program"], "ones-twos:90").output == [1] * 90 + [2] * 90
    assert len(run(hanoi["program"], "hanoi:9").output) == 511
    assert run(hanoi["program"], "hanoi:9", frozen=hanoi["frozen"]).status == "solved"


def test_recurrences_are_learned_and_hold_beyond_64_bits():
    result = train("recurrences")
    assert result.status == "solved"
    for stage in result.stages:
        assert stage.general
        assert min(stage.tested) > stage.size
        assert run(stage.program, f"{stage.name}:300").status == "solved"


def test_training_sizes_may_go_beyond_64_bits():
    (stage,) = train(sequence(("factorial", "1..40"))).stages
    assert (stage.status, stage.size) == ("solved", 40)


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_same_solvers_for_any_jobs(jobs):
    def solvers(jobs):
        seen = []
        train(sequence(("sum-of-squares", "1..6")), Settings(jobs=jobs), on_solver=seen.append)
        return [(solver.size, solver.program, solver.probability) for solver in seen]

    assert solvers(jobs) == solvers(2)


def test_a_memoriser_is_not_general_and_the_run_goes_on():
    seen = []
    (stage,) = train(sequence(("factorial", "1..2")), on_solver=seen.append).stages
    assert run(seen[0].program, "factorial:5").status == "not_found"
    assert not any(solver.general for solver in seen)
    assert stage.general
    assert stage.size > 2


def test_a_memoriser_is_reported_as_such_when_time_runs_out():
    noise = [5, 1, 977, 31, 4057, 12, 88001, 7, 3, 50021, 640, 9]
    problem = Problem("noise", "", lambda n: Case([n], noise[n]), range(len(noise)))
    result = train(sequence(("noise", "1")), Settings(time=1), plugins=[plugin_with(problem)])
    (stage,) = result.stages
    assert (result.status, stage.general) == ("not_found", False)
    assert stage.program


def test_a_solver_with_nothing_left_to_test_it_is_uncertain():
    problem = Problem("short", "", lambda n: Case([n], [0, 1, 2, 7][n]), range(4))
    (stage,) = train(sequence(("short", "1..2")), plugins=[plugin_with(problem)]).stages
    assert (stage.status, stage.general, stage.size) == ("uncertain", False, 3)


@pytest.mark.parametrize("shortcuts", [Shortcuts(), TEXTBOOK])
def test_a_memoriser_is_prolonged_until_it_fails_a_test(shortcuts):
    stages = sequence(("ones", "1..4"), boost=["c1", "defnp", "endnp", "calltp"])
    seen = []
    (stage,) = train(stages, Settings(shortcuts=shortcuts), on_solver=seen.append).stages
    assert any(new.program.startswith(f"{old.program} ") for old, new in pairwise(seen))
    assert stage.general
    assert run(stage.program, "ones:90").output == [1] * 90


def test_no_learning_keeps_problems_apart():
    stages = sequence(("sum", "1..5"), ("sum", "1..5"))
    for learning in (True, False):
        seen = []
        train(stages, Settings(learning=learning), on_solver=seen.append)
        firsts = [solver.program for solver in seen if solver.size == 1]
        assert (firsts[0] == firsts[1]) != learning


def test_domains_and_languages_mix_and_a_stage_has_its_own_time():
    stages = [
        {"problem": "hanoi", "sizes": "5", "time": "0.2s"},
        {"problem": "powers-of-two", "sizes": [1, 2, 5]},
        {
            "problem": "ones",
            "sizes": "1..4",
            "instructions": ["symbols", "third-symbol", "general"],
            "boost": ["c1", "defnp", "calltp", "endnp"],
        },
    ]
    result = train({"stage": stages})
    assert [stage.status for stage in result.stages] == ["not_found", "solved", "solved"]
    assert result.status == "not_found"


def test_stages_of_examples_are_tested_on_their_last_quarter(tmp_path):
    (tmp_path / "cubes.txt").write_text("0 1 8 27 64 125 216 343")
    (tmp_path / "lull.txt").write_text("0 0 0 0 0 0 1 1")
    (tmp_path / "mine.toml").write_text(
        "".join(f'[[stage]]\nexamples = "{name}.txt"\n' for name in ("cubes", "lull"))
    )
    cubes, lull = train(tmp_path / "mine.toml").stages
    assert (cubes.status, cubes.program, cubes.tested) == ("solved", "x 3 pow end", (7, 8))
    assert (lull.status, lull.general, lull.size) == ("uncertain", False, 8)
