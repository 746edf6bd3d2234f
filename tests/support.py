"""What several test files need: engines, the command, and a slow search to check the fast one."""

import json
import os
import random
import subprocess
import sys
from functools import cache

from attrs import evolve, frozen

from oops_search import InstructionSet, Prior, Registry, Shortcuts
from oops_search.machine.bias import Bias
from oops_search.machine.interpreter import SOLVED, WANTS_TOKEN, Interpreter
from oops_search.machine.language import Language
from oops_search.machine.machine import Store
from oops_search.machine.parts import Clock, Code
from oops_search.search.alphabet import Alphabet
from oops_search.search.edges import FINAL, RETURN
from oops_search.search.engine import Engine
from oops_search.search.grammar import Grammar
from oops_search.search.loader import Loader
from oops_search.search.tree import Tree

REGISTRY = Registry()
CLASSIC = REGISTRY.language("classic")
TYPED = REGISTRY.language("typed")


@cache
def engine_for(language, take_turns=False, verifiers=()):
    usual = REGISTRY.verifiers_for(language, [])
    return Engine(language, verifiers or usual, take_turns)


def loader_for(language, verifier, program="", frozen=(), prior=None, take_turns=False):
    """A loader whose code is the frozen programs and then `program`."""
    store = Store.of(language)
    for text in frozen:
        store = store.freeze(language.parse(text))
    if isinstance(verifier, str):
        engine, verifier = engine_for(language, take_turns), REGISTRY.verifiers[verifier]
    else:
        engine = engine_for(language, take_turns, (verifier,))
    code = store.extend(language.parse(program))
    return Loader(engine, verifier, code, store.free, prior or Prior())


def task(name, size):
    return REGISTRY.problems[name].task(size)


def small_language(source, names, **options):
    """A language of a few of another's tokens."""
    chosen = InstructionSet("chosen", **options)
    chosen.tokens = [source.tokens[source.numbers[name]] for name in names.split()]
    return Language("small", [chosen])


def only(language, weights):
    """A prior that gives all other tokens the weight 0."""
    others = [*language.numbers, *map(str, language.constants)]
    return Prior(dict.fromkeys(others, 0) | weights)


def random_programs(signature, count, seed=0):
    """Well-typed programs that use every token about equally, and end soon once they are long."""
    rng = random.Random(seed)
    alphabet = Alphabet(loader_for(TYPED, "output"))
    grammar = Grammar(signature, alphabet.symbols, 1, lookahead=True)
    for _ in range(count):
        state, returns, program, length = grammar.start(()), [], [], rng.randint(2, 12)
        while state != FINAL:
            first, stop = grammar.first[state : state + 2]
            edge = first if len(program) >= length else rng.randrange(first, stop)
            program.append(alphabet.numbers[grammar.edges.symbol[edge]])
            state = grammar.edges.target[edge]
            if grammar.edges.resume[edge] != FINAL:
                returns.append(grammar.edges.resume[edge])
            elif state == RETURN:
                state = returns.pop()
        yield tuple(program)


def candidates(workers, loader, cases, phase, shortcuts=None):
    """The programs that one phase of the kernel finds, in order, with their probabilities."""
    tree = Tree(loader, cases, shortcuts or Shortcuts())
    return {found.tokens: found.probability for found in workers.phase(tree, phase)}


@frozen
class Grown:
    outcome: int
    probability: float
    steps: int
    next: dict


def grow(loader, cases, tokens, phase=1e30, startup=0):
    """Feed an untyped program to plain machines as they ask for it, one case after another."""
    whole = evolve(loader, store=loader.store.extend(tuple(tokens)))
    p, t, frontier, rest = 1.0, 0, loader.store.free - 1, list(tokens)
    for case in cases:
        machine = whole.load(case)
        code, clock, bias = machine[Code], machine[Clock], machine[Bias]
        clock.t = t
        while True:
            code.frontier, clock.limit = frontier, int(min(p * phase, 1e7)) - startup
            outcome = machine[Interpreter].run()
            if outcome != WANTS_TOKEN:
                break
            shares = {
                token: p * loader.prior.length_penalty * bias.weight(token) / bias.total()
                for token in loader.engine.language.tokens
            }
            if not rest:
                return Grown(outcome, p, clock.t, shares)
            p, frontier = shares[rest.pop(0)], frontier + 1
        t = clock.t
        if outcome != SOLVED:
            break
    return Grown(outcome, p, t, {})


def brute_force(loader, cases, phase, startup, prefix=()):
    """The untyped solvers within a phase's budget, found by running every prefix from the start."""
    grown = grow(loader, cases, prefix, phase, startup)
    if grown.outcome == SOLVED:
        return {prefix: grown.probability}
    found = {}
    for token, p in grown.next.items():
        if p and p * phase >= grown.steps + startup:
            found |= brute_force(loader, cases, phase, startup, (*prefix, token))
    return found


def declare(folder, name, module):
    """Lay out a distribution as pip would, and return an environment that finds it."""
    metadata = folder / f"{module}-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[oops_search]\n{name} = {module}\n")
    return os.environ | {"PYTHONPATH": str(folder)}


def oops(*arguments, **options):
    command = [sys.executable, "-m", "oops_search", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def oops_json(*arguments, **options):
    done = oops(*arguments, "--json", **options)
    return done.returncode, json.loads(done.stdout)


def assert_refused(done, *causes):
    """One message that names the cause, and exit status 2."""
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert len(done.stderr.strip().splitlines()) == 1, done.stderr
    for cause in causes:
        assert cause in done.stderr
