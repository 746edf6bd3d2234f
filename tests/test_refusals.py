"""Code that cannot be compiled gets one line, with the author's own place and what to change."""

import pytest

from oops_search import InputError, Registry
from oops_search.kernel.compiler import build
from oops_search.kernel.layout import Layout
from oops_search.machine.interpreter import Interpreter
from oops_search.machine.machine import Blueprint

PLUGIN = """
import functools, math, random, statistics, time
from collections.abc import Callable
import numpy as np
from oops_search import *

LIST, DICT, NAME, COUNT = [1, 2], {{1: 2}}, "north", 0
ARRAY, HUGE = np.arange(3), np.arange(200_000)
mine = InstructionSet("mine", typed={typed})

class Row(State):
    length: int
    lit: Cells = cells(4)

    @property
    def last(self):
        return self.lit[3]

class Point:
    pass

def shifted(x, by=1):
    return x + by

@functools.cache
def remembered(x):
    return x

@hookimpl
def oops_instruction_sets():
    return [mine]

{helper}
@mine()
def mistaken{signature}:
    {body}
"""
USUAL = "(x: int, row: Row, aux: AuxStack) -> int"

# The line that is to be blamed ends with a #.
MISTAKES = [
    ("y = x\nys = [x, y] #\nreturn ys[x]", "makes a list"),
    ("ys = [0] * 4 #\nreturn ys[x]", "makes a list"),
    ("ys = [] #\nys.append(x)\nreturn ys[0]", "makes a list"),
    ("return sorted((x, 1))[0] #", "makes a list"),
    ("y = x\nreturn {x: 1}[y] #", "dict or a set"),
    ("seen = set() #\nseen.add(x)\nreturn len(seen)", "dict or a set"),
    ("y = x\nreturn int(y in {1, 2}) #", "dict or a set"),
    ("y = x\nreturn max(row.lit) #", "range(len("),
    ("y = x\nreturn len(str(y)) #", "string"),
    ("y = x\nreturn len(f'{y}') #", "string"),
    ("y = x\nreturn int(NAME[y] == 'n') #", "string"),
    ("y = x\nprint(y) #\nreturn y", "OOPS_DEBUG=1"),
    ("y = x\nbreakpoint() #\nreturn y", "OOPS_DEBUG=1"),
    ("y = x\nreturn sum(i for i in range(y)) #", "`for` loop"),
    ("y = x\nreturn sum([i for i in range(y)]) #", "loop"),
    ("try:\n    return 1 // x #\nexcept ZeroDivisionError:\n    return 0", "test first"),
    ("y = x\nimport math #\nreturn y", "top of the file"),
    ("global COUNT\nCOUNT = x #\nreturn x", "field of a State"),
    ("y = x\nreturn LIST[y] #", "`LIST` is a list"),
    ("y = x\nreturn DICT[y] #", "`DICT` is a dict"),
    ("ARRAY[0] = x #\nreturn x", "read-only"),
    ("y = x\nreturn int(HUGE[y]) #", "over 1 MB"),
    ("ys = np.zeros(3) #\nreturn int(ys[x])", "makes an array"),
    ("y = x\nreturn random.randint(0, y) #", "chance"),
    ("y = x\nreturn int(time.time()) #", "the time"),
    ("y = x\nreturn lenght + y #", "`lenght` is not defined"),
    ("y = x\nPoint() #\nreturn y", "class `Point`"),
    ("y = x\nreturn row.lenght #", "Row has no field 'lenght'"),
    ("row.seen = x #\nreturn x", "Row has no field 'seen'"),
    ("y = x\nreturn row.last #", "make it a method"),
    ("row.lit = row.lit #\nreturn x", "assign to its items"),
    ("for lamp in row.lit: #\n    x += lamp\nreturn x", "range(len("),
    ("y = x\nreturn sum(row.lit) #", "range(len("),
    ("y = x\nreturn int(y in row.lit) #", "range(len("),
    ("y = x\nreturn len(row.lit[1:]) #", "range(len("),
    ("y = x\nreturn row.lit[y / 2] #", "//"),
    ("row.length = x / 2 #\nreturn x", "//"),
    ("row.lit[0] = x / 2 #\nreturn x", "//"),
    ("y = x\nreturn len(aux.contents()) #", "`contents`"),
    ("require(x > 0, 'positive') #\nreturn x", "exactly 1 argument"),
    ("y = x\nreturn shifted(y, by=2) #", "by position"),
    ("y = x\nreturn shifted(y) #", "exactly 2 arguments"),
    ("y = x\nreturn remembered(y) #", "plain functions"),
    ("y = x\nreturn statistics.mode((y, 1)) #", "`mode` is not compiled"),
    ("y = x\nreturn math.factorial(y) #", "`factorial` is not compiled"),
    ("y = x\nreturn y.bit_length() #", "`.bit_length`"),
    ("y = x\nreturn y + 10**30 #", "64 bits"),
    ("y = (x, x)\nif x:\n    y = x\nreturn y #", "two types"),
]
WITH_LISTS = [
    ("xs[0] = 1 #\nreturn xs", "read-only"),
    ("xs.append(1) #\nreturn xs", "`Builder`"),
    ("ys = xs\nreturn [len(ys)] #", "`Builder`"),
]
RESULTS = [
    ("(x: int) -> int", "return x / 2", "//"),
    ("(x: int) -> int", "x += 1", "every path"),
    ("(x: int) -> int", "if x:\n    return 1", "every path"),
    ("(x: int) -> int", "return x, x", "give an int, but can give (an int, an int)"),
    ("(x: int) -> tuple[int, int]", "return x", "give (an int, an int), but can give an int"),
    ("(x: int) -> None", "return x", "give nothing"),
    ("(x: int) -> bool", "return x & 2", "bool(...)"),
    ("(x: int) -> List", "return x", "give a List"),
    ("(xs: List) -> List", "return xs + xs", "`Builder`"),
]


def refusal(path, body, signature=USUAL, helper=""):
    """The message, and the line that it should name. Only what the instruction needs is built."""
    typed = "List" in signature or "bool" in signature
    body = body.replace("\n", "\n    ")
    path.write_text(source := PLUGIN.format(**locals()))
    blueprint = Blueprint(language := Registry([path]).language("mine"), [])
    layout = Layout(Interpreter, blueprint.variants, False)
    handler = blueprint.variants[Interpreter].handlers[language.number("mistaken")]
    with pytest.raises(InputError) as error:
        build(layout, handler, "refused")
    lines = source.splitlines()
    marked = [n for n, line in enumerate(lines, 1) if line.endswith("#")]
    assert "\n" not in str(error.value)
    assert len(str(error.value)) < len(str(path)) + 200
    return str(error.value), f"{path}:{(marked or [lines.index('@mine()') + 1])[0]}: "


@pytest.mark.parametrize(
    ("signature", "body", "advice"),
    [
        *((USUAL, *mistake) for mistake in MISTAKES),
        *(("(xs: List) -> List", *mistake) for mistake in WITH_LISTS),
        *RESULTS,
    ],
)
def test_a_mistake_is_placed_and_explained(tmp_path, signature, body, advice):
    message, place = refusal(tmp_path / "mine.py", body, signature)
    assert message.startswith(f"{place}mistaken cannot be compiled"), message
    assert advice in message.removeprefix(place)


@pytest.mark.parametrize(
    ("helper", "advice"),
    [
        ("def helper(x):\n    y = x\n    return [x, y][x] #", "makes a list"),
        ("def helper(x):\n    print(x) #\n    return x", "OOPS_DEBUG"),
        ("def helper(x): #\n    return helper(x - 1) if x else 0", "calls itself"),
    ],
)
def test_a_helper_is_blamed_and_not_its_caller(tmp_path, helper, advice):
    message, place = refusal(tmp_path / "mine.py", "return helper(x)", helper=helper)
    assert message.startswith(f"{place}helper cannot be compiled"), message
    assert advice in message.removeprefix(place)


@pytest.mark.parametrize(
    ("signature", "helper", "advice"),
    [
        ("(x) -> int", "", "annotate x of mistaken"),
        ("(x: int)", "", "annotate the result of mistaken"),
        ("(xs: list[int]) -> int", "", "with int, bool"),
        ("(x: str) -> int", "", "with int, bool"),
        ("(box: Box) -> int", "class Box(State):\n    full: bool", "Box.full must be `int`"),
        ("(box: Box) -> int", "class Box(State):\n    size: int = 3", "Box.size must be `int`"),
        ("(box: Box) -> int", "class Box(State):\n    slots = cells(3)", "Box.slots needs an"),
    ],
)
def test_a_wrong_declaration_is_refused_when_the_plugin_loads(tmp_path, signature, helper, advice):
    path = tmp_path / "mine.py"
    path.write_text(PLUGIN.format(typed=True, body="return 0", signature=signature, helper=helper))
    with pytest.raises(InputError, match=rf"mine.py:\d+.*{advice}"):
        Registry([path])
