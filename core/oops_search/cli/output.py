"""Results as text, and exit statuses."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill, indent
from typing import TYPE_CHECKING, Any, NoReturn

import typer
from attrs import asdict

from oops_search.errors import InputError

if TYPE_CHECKING:
    from oops_search import Result, RunResult, StageResult, Step, TrainingResult

EXIT_STATUS = {"solved": 0, "uncertain": 1, "not_found": 1, "interrupted": 130}
SHOWN_ITEMS = 64

_VERDICTS = {
    "solved": "solved",
    "ended": "not solved: the program ended",
    "illegal": "not solved: an illegal operation halted the program",
    "timed_out": "not solved: the program used up the task's steps",
    "overflow": "undecided: a value grew too large",
}


def print_json(data: object) -> None:
    print(json.dumps(data))


def finish(result: Result, report: str | None) -> NoReturn:
    """Print the report, or the result as JSON if there is none, and exit."""
    if report is None:
        print_json(result.as_dict())
    else:
        print(report)
    raise typer.Exit(EXIT_STATUS[result.status])


def check_writable(path: Path | None, *inputs: str | Path) -> None:
    """Refuse now, not after the search, a file that could not or should not be written."""
    if path is None:
        return
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{path} cannot be written")
    same = (path.exists() and os.path.exists(each) and path.samefile(each) for each in inputs)  # noqa: PTH110
    if any(same) or path.resolve() in [each.resolve() for each in inputs if isinstance(each, Path)]:
        raise InputError(f"{path} is an input, so it will not be overwritten")


def write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def effort_line(result: Result) -> str:
    status = result.status.replace("_", " ")
    work = f"{result.candidates:,} candidates, {result.steps:,} steps"
    return f"{status} in {result.seconds:.2f} s ({work})"


def solver_line(stage: StageResult) -> str:
    return f"{stage.name}:{stage.size}  {stage.program}  (P = {stage.probability:.3g})"


def use_line(use: dict[str, Any]) -> str:
    sources = f"  (from {', '.join(use['sources'])})" if use["sources"] else ""
    return f"{use['name']} is {use['body']}{sources}"


def training_report(result: TrainingResult) -> str:
    def lines(stage: StageResult) -> Iterator[str]:
        yield f"{stage.name}: {stage.status.replace('_', ' ')} ({stage.seconds:.2f} s)"
        if stage.program:
            yield f"  {stage.program}"
            if stage.found_as:
                yield f"  found as {stage.found_as}"
                yield from (f"    {use_line(asdict(use))}" for use in stage.uses)
            tested = f"general: it also passes the unseen sizes {', '.join(map(str, stage.tested))}"
            scope = tested if stage.general else "not shown to be general"
            yield f"  P = {stage.probability:.3g}; trained up to size {stage.size}; {scope}"

    return "\n".join([*(line for s in result.stages for line in lines(s)), effort_line(result)])


def run_report(result: RunResult) -> str:
    if result.verdict is None:
        return (
            "interrupted" if result.status == "interrupted" else "not solved within the time limit"
        )
    lines = [f"{_VERDICTS[result.verdict]} ({result.steps:,} steps)", *filter(None, [result.fault])]
    if isinstance(result.output, list) and len(result.output) > SHOWN_ITEMS:
        count = f"{'over ' if result.truncated else ''}{len(result.output):,} items"
        lines.append(f"output: {str(result.output[:SHOWN_ITEMS])[:-1]}, ...] ({count}; see --json)")
    elif result.output is not None:
        lines.append(f"output: {result.output}")
    return "\n".join([*lines, *filter(None, [result.drawing])])


class Tracer:
    """Prints a line for each token, and the drawing whenever it has changed."""

    def __init__(self, to_stderr: bool) -> None:
        self.file = sys.stderr if to_stderr else sys.stdout
        self.drawing: str | None = None

    def __call__(self, step: Step) -> None:
        stacks = (f"{name} [{' '.join(map(str, cells))}]" for name, cells in step.stacks.items())
        print(f"{step.t:>6}  {step.token:<8}{'  '.join(stacks)}", file=self.file)
        if step.drawing and step.drawing != self.drawing:
            print(indent(step.drawing, " " * 16), file=self.file)
        self.drawing = step.drawing


def plugin_report(listing: dict[str, Any]) -> str:
    lines = []
    for plugin in listing["plugins"]:
        lines.append(f"plugin {plugin['name']}")
        for key in (
            "instruction_sets",
            "languages",
            "verifiers",
            "framers",
            "exercises",
            "sequences",
            "painters",
        ):
            if plugin[key]:
                lines.append(f"  {key.replace('_', ' ')}: {', '.join(plugin[key])}")
        lines += (f"  task {t['name']}:{t['sizes']}  {t['doc']}" for t in plugin["tasks"])
    lines += (
        f"plugin {plugin['name']} is broken: {plugin['error']}" for plugin in listing["broken"]
    )
    for language in listing["languages"]:
        names = " ".join(token["name"] for token in language["tokens"])
        lines += ["", f"language {language['name']} ({' + '.join(language['instruction_sets'])})"]
        lines.append(indent(fill(language.get("error", names), 90), "  "))
    return "\n".join(lines)


def token_table(tokens: list[dict[str, Any]]) -> str:
    names, effects = (max(len(token[key]) for token in tokens) for key in ("name", "effect"))
    return "\n".join(
        f"{t['number']:>3}  {t['name']:<{names}}  {t['effect']:<{effects}}  {t['doc']}"
        for t in tokens
    )
