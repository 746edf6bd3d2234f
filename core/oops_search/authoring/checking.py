"""`check_plugin`: whether a plugin keeps the promises that the search relies on."""

import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from oops_search.authoring.findings import PluginCheck, Tally
from oops_search.authoring.runner import Runner
from oops_search.authoring.spying import Spy, locate
from oops_search.authoring.trials import Planner, Trial, instructions_of, lacks_tables
from oops_search.errors import InputError, unknown
from oops_search.kernel.fingerprint import meaning
from oops_search.machine.instruction import Instruction
from oops_search.plugins.registry import Registry
from oops_search.plugins.sources import Plugin, name_of
from oops_search.search.levin import Workers
from oops_search.search.replay import Verdict
from oops_search.search.settings import Settings

PROGRAMS = 40
PROGRAMS_PER_INSTRUCTION = 20
CONVINCING = 8
"""So many programs must be accepted, and none refused, to blame a verifier."""


def check_plugin(plugin: Plugin, plugins: Iterable[Plugin] = ()) -> PluginCheck:
    """Test an installed plugin, by its name, or any other. It may need some more `plugins`.

    The programs are random, but the same each time. In a test: `assert not result.failures`.
    """
    registry, name = _find(plugin, list(plugins))
    own = [t for each in registry.instruction_sets.of(name) for t in instructions_of(each)]
    functions = [t.function for t in own] + [v.function for v in registry.verifiers.of(name)]
    meanings, tally = list(map(meaning, functions)), Tally()
    with _quiet(), Workers(Settings(jobs=1)) as workers:
        trials, spy = Planner(registry, name, tally).plan(), Spy(own, tally)
        unjudged = registry.problems.of(name)
        sharing = Counter(trial.language.key for trial in trials)
        for trial in trials:
            present = spy.own.intersection(trial.language.tokens.values())
            runner = Runner(trial, registry, spy, workers)
            runner.run(
                PROGRAMS + PROGRAMS_PER_INSTRUCTION * len(present) // sharing[trial.language.key]
            )
            if trial.problem in unjudged:
                unjudged.remove(trial.problem)
                _judge_verifier(trial, runner.verdicts, tally)
    tally.counts["compile"] = len(sharing)
    for function, before in zip(functions, meanings, strict=True):
        if meaning(function) != before:
            fault = f"{locate(function)} uses a global that changes; make it a field of a State"
            tally.note("purity", (function, "global"), fault)
    for each in registry.instruction_sets.of(name):
        untried = [token for token in instructions_of(each) if token not in spy.finished]
        _note_untried(each.name, untried, trials, tally)
    used = {trial.verifier for trial in trials if trial.problem}
    if idle := [each.name for each in registry.verifiers.of(name) if each.name not in used]:
        tally.skip("verifier", f"no task was there to try {', '.join(idle)} on")
    for catalog in (registry.framers, registry.painters):
        if names := [each.name for each in catalog.of(name)]:
            tally.skip("tasks", f"{catalog.what}s are not checked: {', '.join(names)}")
    return PluginCheck(name, tuple(tally.findings()))


def _find(plugin: Plugin, others: list[Plugin]) -> tuple[Registry, str]:
    if not isinstance(plugin, str) or Path(plugin).suffix == ".py":
        registry = Registry([*others, plugin])
        if registry.plugins.count(name := name_of(plugin)) > 1:
            raise InputError(f"there is a plugin {name!r} already; check that, or rename this")
        return registry, name
    registry = Registry(others)
    if plugin in registry.broken:
        raise InputError(f"the plugin {plugin!r} is broken: {registry.broken[plugin]}")
    if plugin not in registry.plugins:
        if Path(plugin, "pyproject.toml").is_file():
            raise InputError(f"{plugin} is a folder; install it, and give the plugin's name")
        raise unknown("plugin", plugin, registry.plugins)
    return registry, plugin


@contextmanager
def _quiet() -> Iterator[None]:
    """A `print` or a `breakpoint` that was left in is reported once, by the compiler."""
    hook, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        sys.breakpointhook = hook


def _judge_verifier(trial: Trial, verdicts: Counter[Verdict], tally: Tally) -> None:
    assert trial.problem
    name, accepted = trial.problem.name, verdicts[Verdict.SOLVED]
    if verdicts[Verdict.ENDED]:
        tally.note("verifier", name, None)
    elif accepted >= CONVINCING:
        fault = f"{trial.verifier!r} took all {accepted} random programs for solvers of {name}"
        tally.note("verifier", name, fault)
    else:
        tally.skip("verifier", f"too few random programs for {name} ran to their end")


def _note_untried(
    owner: str, untried: Sequence[Instruction], trials: Sequence[Trial], tally: Tally
) -> None:
    cases = [case for trial in trials for case in trial.cases]
    if idle := [token.name for token in untried if lacks_tables(token, cases)]:
        tally.skip(
            "effects", f"{owner}: only compiled, as no task fills the tables of {' '.join(idle)}"
        )
    if halted := [token.name for token in untried if not lacks_tables(token, cases)]:
        tally.skip("effects", f"{owner}: no random program got a result from {' '.join(halted)}")
