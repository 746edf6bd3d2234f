"""`fit`, and the tables that it reads."""

import numpy as np
import pytest
import sympy

from oops_search import InputError, Settings, read_measurements, report
from oops_symbolic import fit
from support import oops_json

TABLE = [[0.5, 1.25], [1.5, -2.0], [1000.0, 3e-5]]


def function_of(found, names):
    return sympy.lambdify(sympy.symbols(names), sympy.sympify(found.expression))


@pytest.mark.parametrize(
    "law",
    [
        lambda a, b: a**3 - 2 * a * b + 0.5,
        lambda a, b: 1.2345 * a / b**2,
        lambda a, b: np.sqrt(a**2 + b**2),
        lambda a, b: np.cos(a * b) + np.log(b),
    ],
)
def test_exact_laws_hold_far_from_the_data(law):
    rng = np.random.default_rng(1)
    (a, b), far = rng.uniform(1, 3, (2, 80)), rng.uniform(1, 9, (2, 80))
    found = fit({"a": a, "b": b, "y": law(a, b)})
    assert found.status == "solved"
    assert function_of(found, "a b")(*far) == pytest.approx(law(*far), rel=1e-9)


def test_constants_inside_a_formula_are_fitted_and_size_trades_against_error(tmp_path):
    rng, kept = np.random.default_rng(2), Settings(experience=tmp_path / "e.db")
    x = rng.uniform(0, 10, 900)
    found = fit(np.c_[x, 2.71 * np.exp(-0.37 * x) + 1.13 + rng.normal(0, 0.02, 900)], kept, time=3)
    far = np.linspace(0, 30)
    assert function_of(found, "x")(far) == pytest.approx(2.71 * np.exp(-0.37 * far) + 1.13, 0.01)
    sizes, errors = zip(*((each.size, each.error) for each in found.tradeoff), strict=True)
    assert sizes[0] == 1 and list(sizes) == sorted(sizes) and errors[0] > 10 * errors[-1]
    assert found.bits == min(each.bits for each in found.tradeoff) < found.constant_bits
    assert "formula" in report(kept.experience)


@pytest.mark.parametrize("noise", ["standard_normal", "standard_cauchy", "random"])
def test_noise_has_no_structure(noise):
    rng = np.random.default_rng(3)
    found = fit(np.c_[rng.uniform(0, 5, (40, 2)), getattr(rng, noise)(40)], time=1)
    assert found.status == "not_found" and sympy.sympify(found.expression).is_number


@pytest.mark.parametrize(
    "text",
    [
        "t,y\n0.5,1.25\n1.5,-2\n1000,3e-5\n",
        "\ufefft;y\r\n0,5;1,25\r\n1,5;−2\r\n1000;3E-05\r\n\r\n",
        't,y\n"0,5","1,25"\n"1,5",-2\n1000,"0,00003"\n',
        "# A comment\nt\ty\n.5\t1.25\n1.5\t-2.\n1e3\t0.00003\t\n",
        ",t,y\n0,0.5,1.25\n1,1.5,-2\n2,1000,3e-5\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    table = read_measurements(tmp_path / "t.csv")
    assert (table.names, table.values.tolist()) == (("t", "y"), TABLE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t,y\n1,2\n,3\n3,4\n", "row 3: the cell in column 1 is empty"),
        ("t,y\n1,2\n2,n/a\n3,4\n", r"row 3, column 2 \('y'\): 'n/a' is not a number"),
        ("t;y\n1;1,200\n2;2,400\n3;3,600\n", "decimals or thousands"),
        ("t;y\n1.5;1,2\n2;2\n3;3\n", "decimal points too"),
        ("t,y\n0,5,1,25\n1,5,2,5\n2,5,3,5\n", "header has 2 columns and the rows 4"),
        ("t,y\n1,2\n2,1e400\n3,4\n", "less than"),
        ("t,t,y\n1,2,3\n2,3,4\n3,4,5\n", "two columns"),
        ("y\n1\n2\n3\n", "a column for each input"),
        ("t,y\n1,2\n", "at least 3 rows"),
        ("", "at least 3 rows"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_measurements(tmp_path / "t.csv")


def test_python_data():
    assert read_measurements(TABLE).names == ("x", "y")
    with pytest.raises(InputError, match="row 2, column 1: the value is missing"):
        read_measurements({"a": [1, None, 3], "b": [1, 2, 3]})


def test_the_names_of_columns_stay_text(tmp_path):
    rows = "".join(f"{i},{i % 5 + 1},{i * (i % 5 + 1) / 4}\n" for i in range(1, 20))
    (tmp_path / "t.csv").write_text(f"I,it's (m/s),P\n{rows}")
    code, result = oops_json("fit", tmp_path / "t.csv")
    wanted = sympy.Symbol("I") * sympy.Symbol("it's (m/s)") / 4
    assert (code, sympy.sympify(result["expression"])) == (0, wanted)
