"""`oops mine`."""

import json as encoding
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from oops_search.cli import options, output

if TYPE_CHECKING:
    from oops_search import Result

SHOWN = 20


@options.searching
def mine(
    search: options.Search,
    file: Annotated[Path, Argument(help="An OEIS `stripped` file, compressed or not.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE.jsonl", help="Write a line for each solved sequence here."),
    ] = None,
    names: Annotated[
        Path | None,
        Option(metavar="FILE", help="The OEIS `names` file.  [default: the one beside]"),
    ] = None,
    language: options.Language = "typed",
    add: options.Add = None,
    drop: options.Drop = None,
    weight: options.Weights = None,
) -> "tuple[Result, str]":
    """Check one search against every sequence of an OEIS file."""
    from oops_sequences import mining

    output.check_writable(out, file, *filter(None, [names]), *search.files)
    result = mining.mine(
        file,
        search.settings,
        names=names,
        language=language,
        add=add or (),
        drop=drop or (),
        weights=options.weights(weight),
        plugins=search.plugins,
        on_progress=search.display.update,
    )
    if out:
        output.write(out, "".join(f"{encoding.dumps(each.as_dict())}\n" for each in result.found))
    lines = [f"{each.id}  {each.program}  {each.name or ''}".rstrip() for each in result.found]
    if out and len(lines) > SHOWN:
        lines[SHOWN:] = [f"... and {len(lines) - SHOWN:,} more in {out}"]
    lines += [f"{result.solved:,} of {result.sequences:,} sequences", output.effort_line(result)]
    return result, "\n".join(lines)
