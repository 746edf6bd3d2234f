"""The commands. Each is a thin layer over a function of `oops_search`."""

from typing import Annotated

import typer
from typer import Argument, Option

import oops_search
from oops_search.cli import output
from oops_search.cli.options import Fresh, Jobs, Json, NoLearning, Plugins, Textbook, Time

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


@app.command()
def train(
    sequence: Annotated[str, Argument(help="A sequence's name, such as paper, or a TOML file.")],
    time: Time = None,
    jobs: Jobs = None,
    fresh: Fresh = False,
    no_learning: NoLearning = False,
    textbook: Textbook = False,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """Work through a training sequence."""
    from oops_search.cli.display import Display

    with Display() as display:
        result = oops_search.train(
            sequence,
            _settings(time, jobs, textbook, no_learning),
            plugins=plugin or (),
            on_solver=lambda solver: display.say(output.solver_line(solver)),
            on_progress=display.update,
        )
    output.finish(result, None if json else output.training_report(result))


@app.command()
def run(
    program: Annotated[str, Argument(help="Tokens, separated by spaces.")],
    task: Annotated[str, Argument(help="A problem and a size, such as hanoi:5.")],
    language: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="A language, or instruction sets joined by +.  [default: the task's]",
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
    from oops_search.cli.display import Display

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
def plugins(
    language: Annotated[
        str | None, Option(metavar="NAME", help="Explain each token of this language.")
    ] = None,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """List the plugins, their tasks and each language's tokens."""
    from oops_search.cli.display import Display

    with Display():
        listing = oops_search.list_plugins(plugin or ())
    if json:
        output.print_json(listing)
    else:
        print(output.token_table(listing, language) if language else output.plugin_report(listing))


def _settings(
    time: str | None, jobs: int | None, textbook: bool, no_learning: bool = False
) -> "oops_search.Settings":
    shortcuts = oops_search.TEXTBOOK if textbook else oops_search.Shortcuts()
    return oops_search.Settings(time, jobs, shortcuts, learning=not no_learning)
