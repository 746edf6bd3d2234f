"""The options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from attrs import frozen
from typer import Option

import oops_search
from oops_search.cli import output
from oops_search.cli.display import Display
from oops_search.errors import InputError

Time = Annotated[
    str | None,
    Option(
        "--time",
        metavar="TIME",
        help="Stop after this long: 90s, 10m, 2h.  [default: 30s for one problem, else none]",
    ),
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
Cluster = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="Search on the workers of this Dask scheduler."),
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


@frozen
class Search:
    """What the options of every search say. A command shows its progress on the `display`."""

    settings: "oops_search.Settings"
    plugins: list[Path]
    display: Display
    json: bool

    @property
    def files(self) -> list[str | Path]:
        """Those that no output may overwrite."""
        return [*filter(None, [self.settings.experience]), *self.plugins]


def _search(
    time: Time = None,
    jobs: Jobs = None,
    experience: Experience = None,
    fresh: Fresh = False,
    no_learning: NoLearning = False,
    textbook: Textbook = False,
    plugin: Plugins = None,
    cluster: Cluster = None,
    json: Json = False,
) -> Search:
    shortcuts = oops_search.TEXTBOOK if textbook else oops_search.Shortcuts()
    settings = oops_search.Settings(
        time, jobs, shortcuts, not no_learning, experience, fresh, cluster
    )
    return Search(settings, plugin or [], Display(), json)


def searching(command: "Callable[..., tuple[oops_search.Result, str]]") -> Callable[..., None]:
    """Give a command the options of every search, in place of its first parameter, a `Search`.

    It returns its result and a report, of which one is printed.
    """
    shared = inspect.signature(_search).parameters

    @wraps(command)
    def whole(**given: Any) -> None:
        search = _search(**{name: given.pop(name) for name in shared})
        with search.display:
            result, report = command(search, **given)
        output.finish(result, None if search.json else report)

    _, *own = inspect.signature(command).parameters.values()
    vars(whole)["__signature__"] = inspect.Signature([*own, *shared.values()])
    whole.__annotations__ = {}
    return whole


def weights(written: list[str] | None) -> dict[str, float]:
    pairs = [item.partition("=") for text in written or () for item in text.split(",")]
    try:
        return {name.strip(): float(weight) for name, _, weight in pairs}
    except ValueError:
        raise InputError("write --weight as a name and a number, like comb=30") from None
