"""Formulas as people type them, `equation` and `integrate`."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from oops_search import InputError, Settings, show, train
from oops_symbolic import equation, integrate
from oops_symbolic.equations.checking import Checker
from oops_symbolic.integration.integrator import confirms
from oops_symbolic.notation import read, spell
from support import assert_refused, oops, oops_json

x = sympy.Symbol("x")


def parse(text, equation=False):
    return read(text, "x", equation).formula


@pytest.fixture(autouse=True)
def without_sympys_answers(monkeypatch):
    for name in ("integrate", "solve", "solveset", "linsolve", "roots", "nsolve", "Integral"):
        monkeypatch.delattr(sympy, name)
    monkeypatch.setattr(sympy, "__all__", [n for n in sympy.__all__ if hasattr(sympy, n)])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2x^2 + 3x", "2*x**2 + 3*x"),
        ("-x**2", "-(x**2)"),
        ("2^-x^2", "2**(-(x**2))"),
        ("ln(x) - log(2x) + log(x, 2)", "log(x) - log(2*x) + log(x)/log(2)"),
        ("%e^x*%pi + xe^(2x)", "pi*exp(x) + x*exp(2*x)"),
        ("e^2 + %e*x", "e**2 + E*x"),
        ("ax + b(x+1)(x-1)", "a*x + b*(x + 1)*(x - 1)"),
        ("sin^2 3x cos x", "sin(3*x)**2*cos(x)"),
        ("sinx + xsin(x) + Arctan[x]", "sin(x) + x*sin(x) + atan(x)"),
        ("0.25x − 1e-3", "x/4 - 1/1000"),
        ("3x² · √x / π", "3*x**(5/2)/pi"),
        ("x^2 + xdx", "x**2 + x"),
        ("dx/(1 + 𝑥^2)", "1/(1 + x**2)"),
        ("x*sin2x + xcosx + sqrt3*x + √2 x", "x*sin(2*x) + x*cos(x) + sqrt(3)*x + sqrt(2)*x"),
        ("x^2e^x + a^2x + E + omega x", "x**2*exp(x) + a**2*x + E + omega*x"),
        ("rate*x + I + lambda", "rate*x + Symbol('I') + Symbol('lambda')"),
    ],
)
def test_notation(typed, meant):
    formula = parse(typed)
    assert formula == sympy.sympify(meant) == sympy.sympify(spell(formula))


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("x + * 2", r"column 5: expected a number.*x \+ >>>\* 2"),
        ("(x + 1", r"column 7: expected an operator or \)"),
        ("x 2", "column 3"),
        ("1,5x", "column 2"),
        ("sine(x)", "unknown function 'sine'; did you mean 'sin'"),
        ("f(x)", "unknown function"),
        ("sin^-1 x", "asin"),
        ("x + abx", r"write \*"),
        ("ratex", r"write \*"),
        ("e^2x", "exponent in brackets"),
        ("e^ax", "exponent in brackets"),
        ("x dt", "--for"),
        ("x + dx", "factor"),
        ("lg x", "unknown function"),
        ("log_2 x", "unclear"),
        ("Log[2, x]", "column 6"),
        ("xⁿ", "column 2"),
        ("__import__('os').getcwd()", "column 1"),
        ("x.real", "column 2"),
        ("1/(x - x)", "no value"),
        ("9^9^9^9", "at most"),
        ("exp(99999999*log(3))", "at most"),
        ("1e999999999", "at most"),
        ("(x^50)^50", "exponent"),
        ("(" * 900 + "x" + ")" * 900, "nested"),
        ("-" * 900 + "x", "nested"),
        ("x+" * 5000, "characters"),
        ("(a+b+c+d+x)^30", "multiplied out"),
        (" ", "empty"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(typed, cause):
    with pytest.raises(InputError, match=cause):
        integrate(typed)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"xae29.+-*/^() ,=%²", "sin", "log", "**", "sqrt"]), max_size=12))
def test_any_text_is_read_or_refused(pieces):
    try:
        formula = parse("".join(pieces), equation=len(pieces) % 2)
    except InputError:
        return
    assert isinstance(formula, sympy.Expr)


@pytest.mark.parametrize(
    "integrand",
    [
        "x^3*exp(2x)",
        "x*sqrt(2 + 3x)",
        "1/(x^3 + 8)",
        "sin(x)^3*cos(x)^2",
        "1/(2 + cos(x))",
        "x*atan(x)",
        "sqrt(5 - x^2)",
        "exp(a*x)*sin(b*x)",
        "x^n*log(x)",
        "3^x*x",
        "exp(-x^2)",
        "a*%pi",
        "sqrt(exp(2x) + 1)",
        "exp(x + exp(x) + exp(exp(x)))/1e100",
    ],
)
def test_antiderivatives(integrand):
    found = integrate(integrand)
    error = sympy.sympify(found.expression).diff(x) - parse(integrand)
    assert found.status == "solved" and not error.has(sympy.Float)
    for point in (0.3, 1.7, -0.4):
        assert abs(error.evalf(30, subs={"x": point, "a": -1.3, "b": 0.7, "n": 2.5})) < 1e-12


@pytest.mark.parametrize(
    ("answer", "integrand"),
    [
        ("x^2/2", "sqrt(x^2)"),
        ("asin(x/a)", "1/sqrt(a^2 - x^2)"),
        ("x^2/2 + x/1e200", "x"),
        ("exp(x)", "1 + x + x^2/2 + x^3/6"),
    ],
)
def test_near_misses_are_not_confirmed(answer, integrand):
    assert not confirms(parse(answer), parse(integrand), x)


def test_an_answer_is_real_where_its_integrand_is():
    assert sympy.sympify(integrate("1/sqrt(x^2 - 1)").expression).subs(x, 2.0).is_real


@pytest.mark.parametrize("text", ["1/x = 0", "(x + 1)/(x + 2) = 1", "exp(x)/x = 0"])
def test_equations_without_a_root(text):
    assert equation(text, time=0.3).status == "not_found"


def test_what_has_no_closed_form_is_not_found():
    found = integrate("x^x", time=0.5)
    assert (found.status, found.expression) == ("not_found", None)


def test_threads_agree_on_an_antiderivative():
    found = {integrate("x^2/sqrt(4 - x^2)", Settings(jobs=n)).expression for n in (1, 2, 3)}
    assert len(found) == 1 and None not in found


@pytest.mark.parametrize(
    ("text", "roots"),
    [
        ("a*x + b = c", ["(c - b)/a"]),
        ("(ax + b)/(cx + d) = k", ["(d*k - b)/(a - c*k)"]),
        ("a*exp(b*x + c) = y", ["(log(y/a) - c)/b"]),
        ("0.5x + 1.25 = 3", ["7/2"]),
        ("x + 1 = 1", ["0"]),
        ("ax + b = c + dx", ["(c - b)/(a - d)"]),
        ("(x + 1)/(x + 2) = 3", ["-5/2"]),
        ("2x = 1e-40", ["1/(2*10**40)"]),
        ("x^3 = -8", ["-2"]),
        ("x^2 + 1", ["I", "-I"]),
        ("sqrt(x + 2) = x", ["2"]),
        ("3x^2 + 7x = 11", ["(sqrt(181) - 7)/6", "(-sqrt(181) - 7)/6"]),
    ],
)
def test_roots(text, roots):
    found = sympy.sympify(equation(text).expression)
    assert any(sympy.simplify(found - sympy.sympify(root)) == 0 for root in roots)


@pytest.mark.parametrize(
    ("text", "root"),
    [
        ("sqrt(x) = -2", "4"),
        ("(x^2 - 1)/(x - 1) = 2", "1"),
        ("exp(-x)", "exp(exp(3))"),
        ("x = a", "sqrt(a^2)"),
        ("x = 1", "1 + 1e-200"),
        ("x = 6.6e-34", "0"),
        ("x^2/x = 0", "0"),
        ("tan(x)*cos(x) = 1", "pi/2"),
    ],
)
def test_false_roots_are_not_confirmed(text, root):
    assert not Checker(read(text, "x", equation=True))(parse(root))


def test_algebra_climbs_to_the_quadratic_formula_and_equation_reuses_it(tmp_path):
    kept = Settings(experience=tmp_path / "e.db", fresh=True)
    stages = train("algebra", kept).stages
    assert all(stage.general for stage in stages) and stages[-1].uses
    taught, alone = (equation("a*x^2 + b*x + c = 0", each) for each in (kept, Settings()))
    for found in (taught, alone):
        a, b, c, root = *sympy.symbols("a b c"), sympy.sympify(found.expression)
        assert sympy.simplify(a * root**2 + b * root + c) == 0
    assert taught.steps < alone.steps / 2
    assert show(kept.experience)["solutions"][-1]["answer"] == f"x = {taught.expression}"


def test_the_commands():
    assert oops_json("integrate", "-t*sin(t)", "--for", "t")[1]["expression"] == "t*cos(t) - sin(t)"
    code, result = oops_json("equation", "E = m*c^2", "--for", "m")
    assert (code, result["expression"]) == (0, "Symbol('E')/c**2")
    assert_refused(oops("equation", "a = b"), "does not depend on x")
