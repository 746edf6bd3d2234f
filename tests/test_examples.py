import itertools
from fractions import Fraction

import numpy as np
import pytest

from oops_search.errors import InputError
from oops_search.examples.model import Example, Examples
from oops_search.examples.reading import read_examples
from oops_search.examples.rows import full_rows, split_table


def sequence(*terms, offset=0):
    pairs = [Example((n,), term) for n, term in enumerate(terms, offset) if term is not None]
    return Examples(tuple(pairs), terms, offset)


def table(*rows):
    return Examples(tuple(Example(row[:-1], row[-1]) for row in rows))


def cases(*rows):
    """A table of cases, with numbers for names because some inputs are megabytes long."""
    return pytest.mark.parametrize(("given", "expected"), rows, ids=map(str, range(len(rows))))


def assert_reads(source, expected, offset=None):
    # The reprs tell True from 1, and NumPy's integers from Python's.
    assert repr(read_examples(source, offset)) == repr(expected)


def assert_refuses(source, cause, offset=None):
    with pytest.raises(InputError) as caught:
        read_examples(source, offset)
    message = str(caught.value)
    assert cause in message
    assert "\n" not in message
    assert len(message) < 400


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


GCD = table((12, 18, 6), (7, 5, 1))
SORT = table(((3, 1, 2), (1, 2, 3)), ((), ()))
SQUARES = sequence(1, 4, 9, offset=1)


@cases(
    *[
        (text, sequence(1, -2, 3))
        for text in [
            "1 -2 3",
            "1,-2,3",
            "+1; −2;3.",
            "1\r\n-2\r\n3\r\n",
            "[1, -2, 3]",
            "{1, -2, 3, ...}",
            "(1 -2 3)…",
            "1, -2,3,",
            "1 -2 3.0",
            "A000045 ,1,-2,3,",
        ]
    ],
    ("1 2 ? 24 _ ?", sequence(1, 2, None, 24, None, None)),
    ("1,10,100,200", sequence(1, 10, 100, 200)),
    ("1,2,3,\n100,200", sequence(1, 2, 3, 100, 200)),
    ("100 200 300", sequence(100, 200, 300)),
    ("9" * 4000, sequence(10**4000 - 1)),
    ("7 " * 200, sequence(*[7] * 200)),
    ("7 " * 10_000, sequence(*[7] * 10_000)),
)
def test_typed_sequences(given, expected):
    assert_reads(given, expected)


@cases(
    ("", "empty"),
    ("[]", "empty"),
    ("? ?", "at least one known term"),
    ("1 2.5", "term 2: '2.5' is a decimal"),
    ("1/2 1/3", "term 1: '1/2' is a fraction"),
    ("1 two", "term 2: 'two' is not an integer"),
    ("1 2 ... 9", "term 3: '...'"),
    ("1,,2", "term 2: a value is missing"),
    ("1 true", "term 2: a term of a sequence must be an integer"),
    ("1, 10, 100, 1,000, 10,000", "term 4: '1,000' seems to have a thousands separator"),
    ("1,10,100,1,000", "thousands separator"),
    ("625 3,125 15,625", "thousands separator"),
    ("625, 3 125, 15 625", "thousands separator"),
    ("100 1.000", "thousands separator"),
    ("1,5; 2; 2,5", "'1,5' may be a decimal"),
    ("1 1\n2 4\n3 9", "row of a table"),
    ("1 " + "x" * 10**6, "term 2: 'xxx"),
    ("9" * 4001, "at most 4,000 digits"),
    ("1 " * 10_001, "at most 10,000"),
    (" " * (11 << 20), "at most 10 MB"),
    ("missing.csv", "missing.csv: no such file"),
    ("some folder/missing", "no such file"),
)
def test_refused_text(given, expected):
    assert_refuses(given, expected)


@cases(
    (GCD, GCD),
    ([1, None, 3.0], sequence(1, None, 3)),
    (iter(range(3)), sequence(0, 1, 2)),
    (np.array([5, 5]), sequence(5, 5)),
    (np.array([[5.0], [6.0]]), sequence(5, 6)),
    ([((12, 18), 6), ((7, 5), 1), ((12, 18), 6)], GCD),
    ({(12, 18): 6, (7, 5): 1}, GCD),
    (np.array([[12, 18, 6], [7, 5, 1]]), GCD),
    ([{"inputs": [12, 18], "output": 6}, {"inputs": (7, 5), "output": 1}], GCD),
    ([(np.array([3, 1, 2]), [1, 2, 3]), ([], ())], SORT),
    ({1: 1, 2: 4, 3: 9}, SQUARES),
    ([(1, 1), (2, None), (3, 9)], sequence(1, None, 9, offset=1)),
    ([(1, 1), (2, 4)], table((1, 1), (2, 4))),
    ([(n, np.bool_(n % 2)) for n in range(3)], table((0, False), (1, True), (2, False))),
    ([([], 0), ([True], 1)], table(((), 0), ((True,), 1))),
)
def test_python_values(given, expected):
    assert_reads(given, expected)


@cases(
    ([], "empty"),
    (5, "not a value of type int"),
    ({1, 2}, "not a value of type set"),
    ([1, 2.5], "term 2: 2.5 is not an integer"),
    ([float("nan")], "nan is not an integer"),
    ([Fraction(1, 2)], "Fraction"),
    ([2.0**53], "may have been rounded"),
    ([10**5000], "at most 4,000 digits"),
    (itertools.count(), "at most 10,000"),
    ([(itertools.count(), 1)], "row 1: a list can have at most 1,000"),
    ([((1, 2, 3, 4, 5), 6)], "at most 4 arguments"),
    ([((), 1)], "at least one argument"),
    ([(1, 2), (5, 6), (1, 3)], "row 1 and row 3 contradict"),
    ([(1, 1), (2, True)], "row 2: the output is a boolean, but in row 1 it is an integer"),
    ([([], 0), ([1], 1), ([True], 1)], "row 3: argument 1 is a list of booleans, but in row 2"),
    ([([1, True], 0)], "row 1: a list mixes"),
    ([(np.eye(2), 0)], "row 1: a value of type ndarray is not an integer"),
    ([(1, 2), ((1, 2), 3)], "row 2: the number of arguments is 2"),
    ([(1, 2), (5, None)], "row 2: the output is unknown"),
    ([{"input": 1, "ouput": 2}], "row 1: unknown key 'ouput'; did you mean 'output'?"),
    ([{"input": 1}], "'output' is missing"),
    ([{"output": 1}], "give either 'input'"),
    ([{"inputs": 1, "output": 1}], "'inputs' must be a list"),
)
def test_refused_python_values(given, expected):
    assert_refuses(given, expected)


@cases(
    *[
        (text, GCD)
        for text in [
            "12,18,6\n7,5,1",
            "\ufeffa,b,gcd\r\n12,18,6\r\n7,5,1\r\n",
            "Divisors; 2024, final,,\n\na,b,gcd,,\n 12 , 18 ,6.0,,\n,,\n7,5,1,,\n",
            'sep=;\n"a";"b";"gcd\n(a, b)"\n"12";"18";"6"\n7;5;1',
            "a\tb\tgcd(a, b)\n12\t18\t6\n7\t5\t1",
            ",a,b,gcd\n0,12,18,6\n1,7,5,1",
            ",12,18,6\n,7,5,1",
            "1.2000e+01 1.8000e+01 6.0000e+00\n7 5 1",
        ]
    ],
    ('in,out\n"[3, 1, 2]","[1, 2, 3]"\n[],[]', SORT),
    ("[3,1,2], [1 2 3]\n[], []", SORT),
    ("4,TRUE\n7,false", table((4, True), (7, False))),
    (",b,c\n1,2,3\n7,8,9", table((1, 2, 3), (7, 8, 9))),
    ("4,True", table((4, True))),
    ("a,b,gcd\n12,18,6", table((12, 18, 6))),
    ("n,2^n\n1,2\n2,4", sequence(2, 4, offset=1)),
    ("1,1\n2,?\n3,9", sequence(1, None, 9, offset=1)),
    ('Table 1\n""\nvalue\n5\n5\n?', sequence(5, 5, None)),
    ("1,1,2,,\n", sequence(1, 1, 2)),
    ('Fibonacci\n"1","1","2"', sequence(1, 1, 2)),
)
def test_csv_files(saved, given, expected):
    assert_reads(saved(given), expected)


@cases(
    ("", "data.csv: the input is empty"),
    ("a,b\n", "'a' is not an integer"),
    ("1,x\n2,4\n3,9", "row 1: 'x' is not an integer"),
    ("n,a\nl,1\n2,4", "row 2: 'l'"),
    ("1O\n20\n30", "row 1: '1O'"),
    ("value\ninf\n1\n2", "row 2: 'inf'"),
    ("value\nabout 12\n1\n2", "row 2: 'about 12'"),
    ('value\n1\n""\n2', "row 3: the cell is empty"),
    ("Output,n\n1,1\n4,2", "move 'Output' there"),
    ("O\n1\n2", "row 1: 'O'"),
    ("1 1\n2,4\n3,9", "row 1: the cell in column 2 is empty"),
    ("#N/A,1\n2,4", "row 1: '#N/A'"),
    ("1,2\n\n3,4.5", "row 3: '4.5' is a decimal"),
    ("1;2,5\n2;3", "row 1: '2,5'"),
    ('1,"1,024"\n2,5', "row 1: '1,024' has a thousands separator"),
    ("15,1.30767E+12\n2,2", "row 1: '1.30767E+12' may have been rounded"),
    ("1,2,3\n4,,6", "row 2: the cell in column 2 is empty"),
    ("a,b,c\n1,2,\n4,5,", "row 2: the cell in column 3 is empty"),
    ("1,2\n3,4,5\n6,7", "row 2: 3 columns, but expected 2"),
    ("?,2\n3,4", "row 1: an argument cannot be unknown"),
    ('"[1, 2",3\n[],0', "row 1: the list '[1, 2' does not end"),
    ('"[,1]",3\n[],0', "row 1: a value is missing"),
    ("n,a\n1,2\n\n1,3", "row 2 and row 4 contradict"),
    ("1,2,3,4,5,6\n" * 2, "at most 4 arguments"),
    (f"{[0] * 1001},1", "at most 1,000 items"),
    ("1\n" * 10_001, "at most 10,000"),
    ("1,2".encode("utf-16"), "save it as UTF-8"),
    (b" " * (11 << 20), "at most 10 MB"),
)
def test_refused_csv_files(saved, given, expected):
    assert_refuses(saved(given), expected)


@cases(
    ("# A000290\n\n1 1\n2  4 # even\n3 9\n", SQUARES),
    ("Table 1 of squares\n1 1\n2 4\n3 9\n", SQUARES),
    ("Primes\n2, 3, 5, ...\n", sequence(2, 3, 5)),
    ("2, 3, 5,\n7, 11, 13", sequence(2, 3, 5, 7, 11, 13)),
    ("1 2 3 4 5 6\n7 8", sequence(*range(1, 9))),
    ("[2, 3,\n 5, 7]\n", sequence(2, 3, 5, 7)),
    ("A000045 ,0,1,1,2,\n", sequence(0, 1, 1, 2)),
    ('{"input": 1, "output": 2}', table((1, 2))),
)
def test_text_files(saved, given, expected):
    assert_reads(str(saved(given, "data.txt")), expected)


@cases(
    ("0 1\n1\n2 2", "row 2: the cell in column 2 is empty"),
    ("1, 32, 243, 1,024", "thousands separator"),
    ("1\n32\n243\n1,024", "row 4: '1,024' has a thousands separator"),
)
def test_refused_text_files(saved, given, expected):
    assert_refuses(saved(given, "data.txt"), expected)


@cases(
    ('[{"input": [3, 1, 2], "output": [1, 2, 3]}, {"input": [], "output": []}]', SORT),
    ('{"inputs": [12, 18], "output": 6}\r\n\r\n{"inputs": [7, 5], "output": 1}\r\n', GCD),
    ("\ufeff[1, null, 3.0]", sequence(1, None, 3)),
    ("[[1, 1], [2, 4], [3, 9]]", SQUARES),
)
def test_json_files(saved, given, expected):
    assert_reads(saved(given, "data.json"), expected)


@cases(
    ("", "empty"),
    ("[1,\n2 3]", "not valid JSON: Expecting ',' delimiter: line 2"),
    ('{"input": 1, "output": 2}\n\n{"input": 2, "output": "3"}', "row 3: '3' is not an integer"),
    ('{"input": 1, "input": 2, "output": 3}', "'input' twice"),
    ("[" * 100_000, "nested too deeply"),
    (f"[{'9' * 5000}]", "at most 4,000 digits"),
)
def test_refused_json_files(saved, given, expected):
    assert_refuses(saved(given, "data.json"), expected)


def test_an_offset_overrides_the_first_index(saved):
    assert_reads("1 4 9", SQUARES, offset=1)
    assert_reads(saved("1 1\n2 4\n3 9", "b000290.txt"), sequence(1, 4, 9), offset=0)


@cases(
    (([(5, 1), (9, 2)], 0), "only for a sequence"),
    ((SQUARES, 5), "already read"),
    (("1 2", -(10**9) - 1), "at most 1,000,000,000"),
    (("1 2", 1.5), "must be an integer"),
)
def test_refused_offsets(given, expected):
    assert_refuses(given[0], expected, offset=given[1])


def test_a_folder_is_refused(tmp_path):
    assert_refuses(tmp_path, tmp_path.name)


def test_rows_are_split_without_reading_their_values():
    split = split_table("Trial 1\nx;y\n0,5;1e-3\n\n1,5;2.25")
    assert split.header == ("x", "y")
    rows = [(row.number, row.cells) for row in full_rows(split)]
    assert rows == [(3, ("0,5", "1e-3")), (5, ("1,5", "2.25"))]
