"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

import oops_search
from oops_search.errors import InputError

Time = Annotated[
    str | None, Option("--time", metavar="TIME", help="Stop after this long: 90s, 10m, 2h.")
]
Jobs = Annotated[int | None, Option("--jobs", metavar="N", help="Threads.  [default: all cores]")]
Experience = Annotated[
    Path | None,
    Option("--experience", metavar="FILE", help="Learn from this file, and keep it up to date."),
]
Fresh = Annotated[bool, Option("--fresh", help="Leave out the starter experience.")]
NoLearning = Annotated[bool, Option("--no-learning", help="Let no problem profit from another.")]
Textbook = Annotated[bool, Option("--textbook", help="Use the published schedule: no shortcuts.")]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE.py", help="Also load this plugin.")
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Language = Annotated[
    str,
    Option("--language", metavar="NAME", help="A typed language, or instruction sets joined by +."),
]
Add = Annotated[
    list[str] | None,
    Option("--add", metavar="NAME", help="Also use an instruction set or a number."),
]
Drop = Annotated[
    list[str] | None, Option("--drop", metavar="NAME", help="Leave out an instruction or a set.")
]
Weights = Annotated[
    list[str] | None,
    Option(
        "--weight", metavar="NAME=W", help="Set an instruction's weight. Most are from 1 to 24."
    ),
]


def settings(
    time: str | None,
    jobs: int | None,
    textbook: bool,
    no_learning: bool,
    experience: Path | None,
    fresh: bool,
) -> "oops_search.Settings":
    shortcuts = oops_search.TEXTBOOK if textbook else oops_search.Shortcuts()
    return oops_search.Settings(time, jobs, shortcuts, not no_learning, experience, fresh)


def weights(written: list[str] | None) -> dict[str, float]:
    pairs = [item.partition("=") for text in written or () for item in text.split(",")]
    try:
        return {name.strip(): float(weight) for name, _, weight in pairs}
    except ValueError:
        raise InputError("write --weight as a name and a number, like comb=30") from None
