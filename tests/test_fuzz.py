"""Random input for the parsers, and random programs and searches for the kernel.

These are quick. `OOPS_FUZZ=50` makes fifty times as many, with other seeds.
"""

import gzip
import json
import os
import random
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import islice

import numpy as np
import pytest
from attrs import evolve

from oops_search import (
    AuxStack,
    Case,
    InputError,
    Prior,
    Sandbox,
    Settings,
    Shortcuts,
    Workers,
    run,
)
from oops_search.durations import seconds
from oops_search.examples.measurements import read_measurements
from oops_search.examples.reading import read_examples
from oops_search.export.writer import to_python
from oops_search.learning.records import parse_examples, spell_examples
from oops_search.machine.dictionary import Dictionary
from oops_search.machine.instruction import Operation
from oops_search.machine.rules import Signature
from oops_search.machine.state import fields_of
from oops_search.machine.terms import to_function
from oops_search.machine.values import BOOL, BOOLS, INT, LIST
from oops_search.search.replay import run_compiled, run_plain
from oops_search.search.tree import Tree
from oops_search.training.sequence import read_sequence
from oops_sequences.oeis import read_names, read_stripped, terms_of
from support import CLASSIC, REGISTRY, TYPED, loader_for, task

SCALE = int(os.environ.get("OOPS_FUZZ", "1"))
RECURSIVE = REGISTRY.language("recursive")
EDGES = [2**31, 2**32, 2**62, -(2**62), 2**63 - 1, -(2**63) + 1, 3037000500, 63, 64, 1000]
PIECES = [
    *' \t\n\r,;|"[]{}()#?_.-+eE/\\:=*019xA\0\x0c\x1c\x85\xa0\u2028\ufeff−…²٣İ',
    *["\r\n", '""', "true", "null", "NaN", "1e999", "sep=", "#N/A", "1,000", "A000045", ".."],
    "9" * 4400,
    "0x" + "f" * 4000,
]


def rounds(count):
    """A generator for each round, so that a failure can be had again by its number."""
    for number in range(count * SCALE):
        yield random.Random(f"{SCALE} {number}")


def mutated(rng, samples):
    text = rng.choice(samples)
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        start = rng.randint(0, len(text))
        stop = start + rng.choice([0, 0, 1, 1, 3, 12, len(text)])
        other = rng.choice(samples)[rng.randrange(30) :][: rng.randrange(30)]
        new = rng.choice(["", other, text[start:stop] * 2, *rng.choices(PIECES, k=4)])
        text = text[:start] + new + text[stop:]
    return text


def accepted(read, inputs):
    """What a reader makes of the inputs that it takes. Any other must get a short message."""
    taken, refused = [], 0
    for given in inputs:
        try:
            taken.append(read(given))
        except InputError as error:
            assert 0 < len(str(error)) <= 1000, given
            assert "\n" not in str(error), given
            refused += 1
        except Exception as error:
            error.add_note(f"given {given!a:.2000}")
            raise
    assert taken and refused
    return taken


def assert_storable(examples):
    assert parse_examples(spell_examples(examples), examples.offset) == [*examples.pairs] != []


EXAMPLES = [
    "1 2 ? 24 120",
    "{1, -2, +4, −8, ...}",
    "A000045 ,0,1,1,2,3,",
    "# b-file\n0 1\n1 1\n2 2\n3 6\n",
    'Squares\n,n,xs,output\n0,1,"[1, 2]",true\n1,2,[],false\n',
    "sep=;\nx;y\n1;3.0\n2;5\n",
    '"n"\n"1"\n"4"\n"9"\n',
    "a | b | gcd\n--- | --- | ---\n12 | 18 | 6\n4 | 6 | 2\n",
    '[{"input": [3, 1], "output": [1, 3]}, {"input": [], "output": []}]',
    '{"inputs": [12, 18], "output": 6}\n{"inputs": [4, 6], "output": 2}\n',
    "[[1, 2], [2, 4.0], [3, null]]",
]


@pytest.mark.parametrize("suffix", [None, ".csv", ".txt", ".json"])
def test_examples(tmp_path, monkeypatch, suffix):
    def read(text):
        if suffix:
            (path := tmp_path / f"given{suffix}").write_bytes(text.encode())
        return read_examples(path if suffix else text)

    monkeypatch.chdir(tmp_path)
    for examples in accepted(read, (mutated(rng, EXAMPLES) for rng in rounds(1200))):
        assert_storable(examples)


def test_measurements(tmp_path):
    def read(text):
        (tmp_path / "given.csv").write_bytes(text.encode())
        return read_measurements(tmp_path / "given.csv")

    samples = ["t,y\n1,2.5\n2,-3e4\n3,.5\n4,6\n", "Title\n;a;b;c\n0;1,5;2;3\n1;2;3;4\n2;5;6;7\n"]
    for table in accepted(read, (mutated(rng, samples) for rng in rounds(1000))):
        assert np.isfinite(table.values).all()
        assert table.values.shape[1] == len(table.names)


def test_python_values():
    odd = [None, True, 2.0, 2.5, np.nan, "3", b"3", 1j, Fraction(4, 2), Decimal(3), {1}, range(3)]
    odd += [
        np.int8(3),
        np.True_,
        np.array(2),
        np.eye(2),
        np.array(["a"]),
        np.ma.masked,
        int,
        9**999,
    ]

    def value(rng, depth):
        if not depth or rng.random() < 0.2:
            return rng.choice(odd) if rng.random() < 0.3 else rng.randrange(9)
        items = [value(rng, depth - 1) for _ in range(rng.randrange(4))]
        keys = rng.sample(["input", "inputs", "output", 1, 2, None, (1, 2)], len(items))
        return rng.choice([items, items, tuple(items), dict(zip(keys, items, strict=True))])

    given = (value(rng, rng.randint(1, 4)) for rng in rounds(2000))
    for examples in accepted(read_examples, given):
        assert_storable(examples)


@pytest.mark.parametrize("name", ["stripped", "stripped.gz"])
def test_oeis_files(tmp_path, name):
    def content(rng):
        text = mutated(rng, ["# OEIS\nA000045 ,0,1,1,2,\nA000027 ,1, 2,-3\n", "A000010 Euler\n"])
        packed = bytearray(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())
        if packed and rng.random() < 0.3:
            packed[rng.randrange(len(packed))] = rng.randrange(256)
        return packed[: rng.choice([None, None, None, -5])]

    def read(packed):
        (tmp_path / name).write_bytes(packed)
        return read_names(tmp_path / name), read_stripped(tmp_path / name)

    for names, sequences in accepted(read, map(content, rounds(600))):
        assert names.keys() == sequences.keys()
        assert all(
            len(terms_of(text)) == text.count(",") + bool(text) for text in sequences.values()
        )


SETTINGS = {
    "problem": ['"hanoi"', '"sum"'],
    "examples": ['"terms.txt"', '"."', '"\\u0000"'],
    "language": ['"classic"', '"typed"', '"integers+lists"', '"+"'],
    "instructions": ['["arithmetic", "recursion"]', '["hanoi"]', '[""]'],
    "sizes": ['"1..3, 5"', "[1, 2]"],
    "weights": ["{add = 2, 7 = 0.5}", "{end = 0}", f"{{add = {'9' * 400}}}"],
    "boost": ['["add"]', '["12"]'],
    "length_penalty": ["0.5"],
    "uniform": ["true"],
    "time": ['"10m"'],
}
ANY_VALUE = ["0", "3", "-1", "nan", "inf", '""', "[]", "{}", "[[]]", "2020-01-01", *PIECES[-2:]]


def test_training_sequences(tmp_path, registry):
    def table(rng, keys):
        values = (rng.choice(SETTINGS[key] if rng.random() < 0.8 else ANY_VALUE) for key in keys)
        return "".join(f"{key} = {value}\n" for key, value in zip(keys, values, strict=True))

    def content(rng):
        kinds, (top, own) = list(SETTINGS)[:2], (rng.sample(list(SETTINGS)[2:], n) for n in (1, 2))
        text = f"{table(rng, top)}[[stage]]\n{table(rng, [rng.choice(kinds), *own])}"
        return mutated(rng, [text]) if rng.random() < 0.4 else text

    def read(text):
        (tmp_path / "mine.toml").write_bytes(text.encode())
        return read_sequence(tmp_path / "mine.toml", registry).stages

    (tmp_path / "terms.txt").write_text("1 2 3")
    for stages in accepted(read, map(content, rounds(1500))):
        assert all(stage.time - 0.0 > 0 for stage in stages)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n" + "a." * 1000 + "a = 1", "line 2: a number or a dotted key is too long"),
        (f"boost = {['c1'] * 1001}\n[[stage]]\nproblem = 'hanoi'", "at most 1,000 names"),
    ],
    ids=["key", "boost"],
)
def test_what_would_take_quadratic_time_is_refused(tmp_path, registry, content, cause):
    (tmp_path / "deep.toml").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_sequence(tmp_path / "deep.toml", registry)


def test_names_of_sequences(tmp_path, monkeypatch, registry):
    monkeypatch.chdir(tmp_path)
    names = (mutated(rng, ["hanoi", "a.toml"]).replace("/", "") for rng in rounds(300))
    accepted(lambda name: read_sequence(name, registry), ["hanoi", *names])


def test_durations():
    texts = (mutated(rng, ["90s", "1.5 min", ".5h"]) for rng in rounds(1000))
    assert all(limit > 0 for limit in accepted(seconds, texts))


def test_programs_and_tasks():
    programs = ["x double inc end", "0 x loop v0 v1 add ;", "defnp c4 calltp", "x def v0 dec ;"]

    def given(rng):
        words = [rng.choice(programs), rng.choice(["sum:3", "hanoi:2"]), "", "c1 c2"]
        changed = rng.choice([0, 0, 0, 1, 2, 3])
        samples = [programs, [words[1]], ["typed", "integers+lists"], programs][changed]
        words[changed] = mutated(rng, samples)
        return words

    def read(words):
        program, task, language, frozen = words
        frozen = [frozen] * (frozen != "c1 c2")
        # A traced run needs no kernel.
        return run(program, task, language=language, frozen=frozen, time=0.1, on_step=id)

    results = accepted(read, map(given, rounds(150)))
    assert all(json.dumps(result.as_dict()) for result in results)


@cache
def operations(language, gives):
    return [t for t in language.tokens.values() if isinstance(t, Operation) and t.gives == gives]


def expression(rng, language, gives, size, variables=()):
    """Well-typed code of about so many instructions, where x is an integer and y a list."""
    names = {"x": INT, "y": LIST} | {f"v{i}": kind for i, kind in enumerate(variables[::-1][:10])}
    leaves = [name for name, kind in names.items() if (kind,) == gives] * 3
    leaves += ["0", "1", "2", "3", "63", str(2**31)] * (gives == (INT,))
    if size < 1 and leaves:
        return rng.choice(leaves)
    options = operations(language, gives)
    if size < 1:
        options = [t for t in options if not t.blocks and {*t.takes} <= {INT, LIST}]
    token = rng.choice(options)
    share = (size - 1) / max(len(token.takes + token.blocks), 1)
    values = [expression(rng, language, (kind,), share, variables) for kind in token.takes]
    blocks = [expression(rng, language, b.gives, share, variables + b.takes) for b in token.blocks]
    effects = operations(language, ()) if rng.random() < 0.2 else []
    before = [rng.choice(effects).name] if effects else []
    return " ".join([*before, *values, token.name, *(f"{block} ;" for block in blocks)])


def state_of(machine):
    """The domains' own parts, and the auxiliary stack."""
    parts = [part for part in machine.parts if not part.__module__.startswith("oops_search")]
    fields = [getattr(machine[part], name) for part in parts for name in fields_of(part)]
    plain = [[v[i] for i in range(len(v))] if hasattr(v, "__len__") else v for v in fields]
    return plain, AuxStack in machine.parts and machine[AuxStack].contents()


def agreed(loader, case, workers, text, steps=3000):
    """How a program ends in the plain machine, if the kernel could hold its numbers."""
    compiled = run_compiled(loader.engine, loader.load(case), steps, workers)
    if compiled.verdict == "overflow":
        return None
    plain = run_plain(loader.load(case), steps)
    assert (plain.verdict, plain.steps) == (compiled.verdict, compiled.steps), (text, case)
    if plain.verdict in ("solved", "ended"):
        assert plain.machine.answer() == compiled.machine.answer(), (text, case)
        assert state_of(plain.machine) == state_of(compiled.machine), (text, case)
    return plain


def exported(language, text, takes):
    dictionary = Dictionary(language, {})
    function = to_function(dictionary.parse(text, takes), len(takes))
    return to_python(dictionary, function, ["n", "xs"][: len(takes)])


def test_long_typed_programs_on_extreme_values(workers):
    finished = 0
    for rng in rounds(500):
        signature = Signature((INT, LIST), (rng.choice([INT, BOOL, LIST, BOOLS]),))
        text = expression(rng, TYPED, signature.gives, rng.choice([1, 2, 4, 12])) + " end"
        n, *items = rng.choices(
            [*range(-3, 10), *EDGES[: rng.choice([0, 99])]], k=rng.randint(1, 7)
        )
        (result,) = signature.gives
        case = Case([n, items], [] if result.compound else 0, gives=result)
        ended = agreed(loader_for(TYPED, "output", text), case, workers, text)
        if ended and ended.verdict in ("solved", "ended"):
            answer, source = ended.machine.answer(), exported(TYPED, text, signature.takes)
            expected = tuple(answer) if result.compound else answer
            assert Sandbox(source)([n, tuple(items)]) == expected, (text, case, source)
            finished += 1
    assert finished > 100


def test_a_binomial_of_zero_is_no_overflow(workers):
    ended = agreed(loader_for(TYPED, "output", "0 x comb end"), Case([2**31], 0), workers, "")
    assert ended.verdict == "solved"


def test_recursive_programs(workers):
    verdicts = set()
    for rng in rounds(400):
        step = expression(rng, RECURSIVE, (INT,), rng.choice([1, 3, 6]))
        if rng.random() < 0.7:
            step = f"x def v0 ifpos {step.replace('x', rng.choice(['v0', 'v0 dec self']))} ; 1 ; ;"
        name, verifier = rng.choice([("hanoi", "hanoi"), ("ones", "string"), ("sum", "output")])
        loader = loader_for(RECURSIVE, verifier, f"{step} end")
        ended = agreed(loader, task(name, rng.randint(1, 4)), workers, step)
        verdicts.add(ended and ended.verdict)
    assert verdicts >= {"solved", "ended", "illegal"}


def test_recursive_programs_export_faithfully():
    language, finished = REGISTRY.language("arithmetic+recursion"), 0
    for rng in rounds(200):
        step = expression(rng, language, (INT,), rng.choice([1, 3, 6]))
        text = f"x def v0 ifpos {step.replace('x', 'v0 dec self')} ; x ; ; end"
        ended = run_plain(loader_for(language, "output", text).load(Case([3], 0)), 500)
        if ended.verdict in ("solved", "ended"):
            exec(source := exported(language, text, (INT,)), space := {})
            assert space["f"](3) == ended.machine.answer(), (text, source)
            finished += "self" in text
    assert finished > 10


def test_classic_programs_that_use_frozen_code(workers):
    names, verdicts = list(CLASSIC.numbers), set()
    for rng in rounds(500):
        # A program that draws on few tokens lives longer, and tries their combinations.
        own = [*rng.sample(names, 5), *rng.sample(["c0", "c1", "c2", "c3", "c5", "c999"], 3)]
        *frozen, text = (" ".join(rng.choices(own, k=n)) for n in (3, 6, rng.choice([8, 40])))
        name, verifier = rng.choice([("hanoi", "hanoi"), ("ones-twos", "string")])
        loader = loader_for(CLASSIC, verifier, text, frozen)
        ended = agreed(loader, task(name, rng.randint(1, 3)), workers, (frozen, text))
        verdicts.add(ended and ended.verdict)
    assert verdicts >= {"ended", "illegal"}


@pytest.mark.parametrize(
    ("language", "verifier", "cases"),
    [
        (TYPED, "output", [Case([3, [1, 2]], 4), Case([0, [5]], 1)]),
        (RECURSIVE, "string", [task("ones", 1)]),
        (CLASSIC, "string", [task("ones", 1)]),
    ],
    ids=["typed", "recursive", "classic"],
)
def test_whole_searches(workers, language, verifier, cases):
    """Under any weights, what a search finds is right, and does not depend on its threads."""
    found = 0
    for rng in rounds(4):
        weights = {name: rng.choice([5, 30, 200]) for name in rng.sample(list(language.numbers), 8)}
        useful = {"1toD": 100} if verifier == "string" else {}
        prior = Prior(weights | useful, length_penalty=rng.choice([1, 1, 0.7]))
        loader = loader_for(language, verifier, prior=prior)
        shortcuts = Shortcuts(rng.choice([10, 1000]), True, rng.random() < 0.5, equal=False)
        with Workers(Settings(jobs=1)) as alone:
            ours, theirs = (
                [each.tokens for each in islice(w.phase(Tree(loader, cases, shortcuts), 2e8), 30)]
                for w in (workers, alone)
            )
        assert ours == theirs
        for tokens in ours:
            whole = evolve(loader, store=loader.store.extend(tokens))
            verdicts = {run_plain(whole.load(case), 10**6).verdict for case in cases}
            assert verdicts == {"solved"}, language.spell(tokens)
        found += len(ours)
    assert found
