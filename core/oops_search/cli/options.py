"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Time = Annotated[
    str | None, Option("--time", metavar="TIME", help="Stop after this long: 90s, 10m, 2h.")
]
Jobs = Annotated[int | None, Option("--jobs", metavar="N", help="Threads.  [default: all cores]")]
Fresh = Annotated[
    bool, Option("--fresh", help="Start with no experience, as every run does at present.")
]
NoLearning = Annotated[bool, Option("--no-learning", help="Let no problem profit from another.")]
Textbook = Annotated[bool, Option("--textbook", help="Use the published schedule: no shortcuts.")]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE.py", help="Also load this plugin.")
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
