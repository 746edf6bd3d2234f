"""`oops plugins`."""

from typing import Annotated

from typer import Option

import oops_search
from oops_search.cli import output
from oops_search.cli.display import Display
from oops_search.cli.options import Json, Plugins


def plugins(
    language: Annotated[
        str | None, Option(metavar="NAME", help="Explain each token of this language.")
    ] = None,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """List the plugins, their tasks and each language's tokens."""
    with Display():
        listing = oops_search.list_plugins(plugin or ())
    if json:
        output.print_json(listing)
    else:
        print(output.token_table(listing, language) if language else output.plugin_report(listing))
