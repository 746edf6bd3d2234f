"""`oops equation`, `integrate`, `prove` and `fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import oops_symbolic
from oops_search.cli import options, output

if TYPE_CHECKING:
    from oops_search import Result

Variable = Annotated[str, Option("--for", metavar="NAME", help="The variable.")]


def _arguments(search: options.Search) -> dict[str, Any]:
    progress = search.display.update
    return {"settings": search.settings, "plugins": search.plugins, "on_progress": progress}


def _reported(result: "Result") -> "tuple[Result, str]":
    return result, f"{result}\n{output.effort_line(result)}"


@options.searching
def equation(
    search: options.Search,
    equation: Annotated[str, Argument(help='Such as "a*x + b = c".')],
    variable: Variable = "x",
) -> "tuple[Result, str]":
    """Solve an equation for one symbol, in terms of the others."""
    return _reported(oops_symbolic.equation(equation, variable=variable, **_arguments(search)))


@options.searching
def integrate(
    search: options.Search,
    integrand: Annotated[str, Argument(help='Such as "x*exp(x)".')],
    variable: Variable = "x",
) -> "tuple[Result, str]":
    """Find an antiderivative."""
    return _reported(oops_symbolic.integrate(integrand, variable=variable, **_arguments(search)))


@options.searching
def prove(
    search: options.Search,
    theorems: Annotated[str, Argument(help='A formula such as "(P -> P)", or a file of them.')],
) -> "tuple[Result, str]":
    """Prove tautologies by condensed detachment."""
    return _reported(oops_symbolic.prove(theorems, **_arguments(search)))


@options.searching
def fit(
    search: options.Search,
    file: Annotated[Path, Argument(help="A table of numbers. The last column is the output.")],
) -> "tuple[Result, str]":
    """Find the formula that describes some measurements most briefly."""
    return _reported(oops_symbolic.fit(file, **_arguments(search)))
