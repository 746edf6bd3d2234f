"""`oops mine`."""

import json as encoding
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from oops_search.cli import options, output
from oops_search.cli.display import Display

SHOWN = 20


def mine(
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
    time: options.Time = None,
    jobs: options.Jobs = None,
    experience: options.Experience = None,
    fresh: options.Fresh = False,
    no_learning: options.NoLearning = False,
    textbook: options.Textbook = False,
    plugin: options.Plugins = None,
    json: options.Json = False,
) -> None:
    """Check one search against every sequence of an OEIS file."""
    from oops_sequences import mining

    output.check_writable(out, file, *filter(None, [names, experience]), *(plugin or ()))
    with Display() as display:
        result = mining.mine(
            file,
            options.settings(time, jobs, textbook, no_learning, experience, fresh),
            names=names,
            language=language,
            add=add or (),
            drop=drop or (),
            weights=options.weights(weight),
            plugins=plugin or (),
            on_progress=display.update,
        )
    if out:
        output.write(out, "".join(f"{encoding.dumps(each.as_dict())}\n" for each in result.found))
    lines = [f"{each.id}  {each.program}  {each.name or ''}".rstrip() for each in result.found]
    if out and len(lines) > SHOWN:
        lines[SHOWN:] = [f"... and {len(lines) - SHOWN:,} more in {out}"]
    lines += [f"{result.solved:,} of {result.sequences:,} sequences", output.effort_line(result)]
    output.finish(result, None if json else "\n".join(lines))
