"""`oops report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import oops_search
from oops_search.cli.display import Display
from oops_search.cli.options import Plugins
from oops_search.cli.output import check_writable


def report(
    file: Annotated[Path, Argument(help="An experience.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE.html", help="The page.  [default: beside FILE]"),
    ] = None,
    plugin: Plugins = None,
) -> None:
    """Write a page of plots and programs about an experience."""
    output = output or file.parent / f"{file.stem}.html"
    check_writable(output, file, *plugin or ())
    with Display():
        oops_search.report(file, output, plugin or ())
    print(output)
