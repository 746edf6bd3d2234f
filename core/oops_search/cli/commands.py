"""The commands. Each is a thin layer over a function of `oops_search`."""

import inspect
import re
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import oops_search
from oops_search.cli import authoring, options, output, reporting, showing
from oops_search.cli.display import Display
from oops_search.cli.options import (
    Add,
    Drop,
    Jobs,
    Json,
    Language,
    Plugins,
    Time,
    Weights,
)
from oops_search.errors import unknown

# Plain help: with Rich, `oops --help` would take twice as long.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib_metadata import version

        print(version("oops-search"))
        raise typer.Exit


@app.callback()
def oops(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Search for programs, in order of probability, and build on what is found."""


# Unknown options are let through, so that a sequence may start with a minus sign.
@app.command(context_settings={"ignore_unknown_options": True})
@options.searching
def solve(
    search: options.Search,
    examples: Annotated[
        list[str],
        Argument(help='A sequence such as "1 2 ? 24 120", a file of examples, or - to read one.'),
    ],
    next: Annotated[int, Option(metavar="N", help="How many further terms to give.")] = 5,
    top: Annotated[
        int | None, Option(metavar="K", help="Look for the K best distinct programs.")
    ] = None,
    offset: Annotated[int | None, Option(metavar="N", help="The index of the first term.")] = None,
    export: Annotated[Path | None, Option(metavar="FILE.py", help="Write the Python here.")] = None,
    language: Language = "typed",
    add: Add = None,
    drop: Drop = None,
    weight: Weights = None,
) -> "tuple[oops_search.Result, str]":
    """Find a program, and its Python, for a sequence or a table of examples."""
    if stray := [word for word in examples if re.match(r"--?[a-z]", word)]:
        known = (f"--{name.replace('_', '-')}" for name in inspect.signature(solve).parameters)
        raise unknown("option", stray[0], known)
    output.check_writable(export, *examples, *search.files)
    solution = oops_search.solve(
        sys.stdin.read() if examples == ["-"] else " ".join(examples),
        search.settings,
        offset=offset,
        next=next,
        top=top,
        language=language,
        add=add or (),
        drop=drop or (),
        weights=options.weights(weight),
        plugins=search.plugins,
        on_progress=search.display.update,
    )
    if export and solution.python:
        output.write(export, solution.python)
    return solution, str(solution)


@app.command()
@options.searching
def train(
    search: options.Search,
    sequence: Annotated[str, Argument(help="A sequence such as paper, a problem, or a TOML file.")],
) -> "tuple[oops_search.Result, str]":
    """Work through a training sequence."""
    result = oops_search.train(
        sequence,
        search.settings,
        plugins=search.plugins,
        on_solver=lambda solver: search.display.say(output.solver_line(solver)),
        on_progress=search.display.update,
    )
    return result, output.training_report(result)


@app.command()
def run(
    program: Annotated[str, Argument(help="Tokens, separated by spaces.")],
    task: Annotated[str, Argument(help="A problem and a size, such as hanoi:5.")],
    language: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="A language, or instruction sets joined by +.  [default: one that fits]",
        ),
    ] = None,
    trace: Annotated[bool, Option("--trace", help="Show the stacks after each token.")] = False,
    frozen: Annotated[
        list[str] | None, Option(metavar="PROGRAM", help="A discovered program. Repeat, in order.")
    ] = None,
    time: Time = None,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """Run a program on a task."""
    with Display():
        result = oops_search.run(
            program,
            task,
            language=language,
            frozen=frozen or (),
            time=time,
            plugins=plugin or (),
            on_step=output.Tracer(to_stderr=json) if trace else None,
        )
    output.finish(result, None if json else output.run_report(result))


@app.command()
def show(
    file: Annotated[Path, Argument(help="An experience.")],
    name: Annotated[str | None, Argument(help="A problem or a word to explain.")] = None,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """List what an experience holds, or explain one thing in it."""
    with Display():
        shown = oops_search.show(file, name, plugin or ())
    if json:
        output.print_json(shown)
    else:
        print("\n".join(showing.overview(shown) if name is None else showing.details(shown)))


@app.command()
def compress(
    file: Annotated[Path, Argument(help="An experience.")],
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """Make words of what recurs in an experience, and rewrite its solutions with them."""
    with Display():
        done = oops_search.compress(file, plugin or ())
    if json:
        output.print_json(done.as_dict())
    else:
        print(f"{done.before:,} tokens are now {done.after:,}, with {len(done.words)} new words")
        print(f"{done.rewritten:,} solutions were rewritten and verified")


@app.command()
def starter(
    file: Annotated[Path, Argument(help="A new file.")],
    count: Annotated[
        int | None, Option(metavar="N", min=1, help="Exercises from each plugin.")
    ] = None,
    language: Language = "typed",
    time: Time = None,
    jobs: Jobs = None,
    cluster: options.Cluster = None,
    plugin: Plugins = None,
) -> None:
    """Build a starter experience from the exercises that plugins invent."""
    with Display() as display:
        settings = oops_search.Settings(time, jobs, cluster=cluster)
        result = oops_search.make_starter(
            file,
            settings,
            language=language,
            count=count,
            plugins=plugin or (),
            on_progress=display.update,
        )
    solved = sum(stage.general for stage in result.stages)
    print(f"{solved} of {len(result.stages)} exercises solved in {result.seconds:.0f} s")
    raise typer.Exit(output.EXIT_STATUS["interrupted"] if result.status == "interrupted" else 0)


app.command()(reporting.report)
app.add_typer(authoring.app, name="plugins")
