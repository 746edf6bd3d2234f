"""`oops plugins`, and its commands for those who write one."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import oops_search
from oops_search.cli import output
from oops_search.cli.display import Display
from oops_search.cli.options import Json, Plugins

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def plugins(
    context: typer.Context,
    language: Annotated[
        str | None,
        Option(metavar="NAME", help="Explain each token of a language, or of sets joined by +."),
    ] = None,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """List the plugins, their tasks and each language's tokens; or start or check a plugin."""
    if context.invoked_subcommand:
        if language or plugin or json:
            raise oops_search.InputError(f"put the options after `{context.invoked_subcommand}`")
        return
    with Display():
        listing = oops_search.list_plugins(plugin or (), language)
    if json:
        output.print_json(listing)
    elif language:
        print(output.token_table(listing["languages"][0]["tokens"]))
    else:
        print(output.plugin_report(listing))


@app.command()
def new(
    name: Annotated[str, Argument(help="Letters, digits, - and _.")],
    folder: Annotated[
        Path | None, Option("--folder", metavar="PATH", help="Where to write.  [default: NAME]")
    ] = None,
) -> None:
    """Write an installable plugin: a small domain, a training sequence and a test."""
    with Display():
        files = oops_search.new_plugin(name, folder)
    root = shlex.quote(str(files[0].parent.absolute() if folder else f"./{name}"))
    steps = (f"pip install --editable {root}", f"oops train {name}", f"oops plugins check {name}")
    print(*files, "\nNext:", *(f"  {step}" for step in steps), sep="\n")


@app.command()
def check(
    name: Annotated[str, Argument(help="An installed plugin, or a Python file.")],
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """Test a plugin's instructions, tasks and verifiers on random programs."""
    with Display():
        done = oops_search.check_plugin(name, plugin or ())
    if json:
        output.print_json(done.as_dict())
    else:
        print(done)
    raise typer.Exit(1 if done.failures else 0)
