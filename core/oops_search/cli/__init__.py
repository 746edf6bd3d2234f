"""The `oops` command. It imports the engine only once a command needs it."""

import gc
import io
import os
import sys

from oops_search.cli.commands import app
from oops_search.debugging import VARIABLE, debugging, place_of, spell_error
from oops_search.errors import InputError

COMMANDS = "oops_search.commands"
"""The entry-point group of the commands that plugins add. Each is a function for Typer."""


def main() -> None:
    # A full collection takes a tenth as long as a quick search, and little garbage has cycles.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    own = {command.callback.__name__ for command in app.registered_commands if command.callback}
    if {*own, "plugins"}.isdisjoint(sys.argv[1:2]):
        _add_plugin_commands()
    try:
        app(prog_name="oops")
    except InputError as error:
        print(f"oops: {error}", file=sys.stderr)
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == 130:
            # A compile may still be running, and LLVM does not survive an orderly shutdown.
            sys.stdout.flush()
            os._exit(130)
        raise
    except Exception as error:
        if debugging() or not (place := place_of(error, _is_outside_plugin)):
            raise
        print(f"oops: {place}: {spell_error(error)} ({VARIABLE}=1 shows more)", file=sys.stderr)
        sys.exit(2)


def _is_outside_plugin(module: str) -> bool:
    from importlib_metadata import entry_points

    from oops_search.plugins.hooks import PROJECT
    from oops_search.plugins.sources import FILE_PREFIX

    entries = (e for e in entry_points(group=PROJECT) if e.dist and e.dist.name != "oops-search")
    package = module.partition(".")[0]
    return module.startswith(FILE_PREFIX) or any(e.module.split(".")[0] == package for e in entries)


def _add_plugin_commands() -> None:
    from importlib_metadata import entry_points

    for entry in entry_points(group=COMMANDS):
        try:
            # Unknown options are let through, so that a formula may start with a minus sign.
            app.command(entry.name, context_settings={"ignore_unknown_options": True})(entry.load())
        except Exception as error:
            print(f"The command {entry.name!r} is broken, and left out: {error}", file=sys.stderr)
