"""Asks the plugins for pictures, and draws them."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from markupsafe import Markup

from oops_search.errors import InputError
from oops_search.learning.experience import Experience
from oops_search.learning.records import Record, parse_examples
from oops_search.learning.verifying import code_of
from oops_search.machine.machine import Machine
from oops_search.plugins.pictures import Box, Film, Plot, Subject, Tree
from oops_search.reporting.markup import draw
from oops_search.reporting.plots import COLOURS, draw_plot
from oops_search.running import Apart
from oops_search.search.replay import Verdict, run_plain

log = logging.getLogger("oops_search")

MAX_ASKED, MAX_PICTURES = 1000, 50
"""A painter is asked about so many of its latest solutions, or until it has made so many."""
MAX_STEPS = 200_000
MAX_NODES, MAX_DEPTH = 300, 40
MAX_BOXES = 20_000


class Figure(NamedTuple):
    """It has a `drawing`, or else its `caption` says what went wrong."""

    entry: int
    name: str
    drawing: Markup | None
    caption: str


def paint(experience: Experience, records: Sequence[Record]) -> list[Figure]:
    """The painters take turns, so that the first few figures show something of each."""
    offered, subjects = set(experience.registry.painters.names()), defaultdict[str, list[int]](list)
    for number, record in reversed(list(enumerate(records))):
        own = record.name in offered and record.is_generated
        if (name := record.name if own else record.lesson.domain) in offered:
            subjects[name].append(number)
    each = (
        islice(_figures(experience, name, [(n, records[n]) for n in ns[:MAX_ASKED]]), MAX_PICTURES)
        for name, ns in subjects.items()
    )
    figures = filter(None, chain.from_iterable(zip_longest(*each)))
    return sorted(figures, key=lambda figure: figure.drawing is None)


def _figures(
    experience: Experience, painter: str, subjects: list[tuple[int, Record]]
) -> Iterator[Figure]:
    failed = False
    for number, record in subjects:
        try:
            picture = experience.registry.painters[painter].paint(_subject(experience, record))
            if picture is not None:
                yield Figure(number, record.name, _drawing(picture), picture.caption)
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            if not failed:
                log.warning("The painter %r failed on %r. %s", painter, record.name, cause)
            failed = True
            yield Figure(number, record.name, None, f"The picture failed. {cause}")


def _subject(experience: Experience, record: Record) -> Subject:
    about = record.stated or {}
    return Subject(
        name=record.name,
        program=experience.definitions[record.program].body,
        solved=bool(record.solved),
        size=record.size,
        run=partial(_run, experience, record),
        examples=parse_examples(record.examples, record.offset),
        statement=about.get("statement", ""),
        answer=about.get("answer", ""),
        data=about.get("data"),
    )


def _run(experience: Experience, record: Record, size: int) -> Machine:
    """In the plain machine: a report never waits for a compile."""
    if not record.is_generated:
        raise InputError(f"{record.name} is not a generated problem")
    registry, program = experience.registry, experience.definitions[record.program]
    problem, language = registry.problems[record.name], experience.language(program.language)
    engine, case = registry.engine(language, [problem.verifier]), problem.task(size)
    store, start, _ = code_of(language, record, program)
    loader = Apart(engine, registry.verifiers[problem.verifier], store, start)
    ended = run_plain(loader.load(case), min(case.steps, MAX_STEPS))
    if ended.verdict is not Verdict.SOLVED:
        raise InputError(f"the program does not solve {record.name}:{size} ({ended.verdict})")
    return ended.machine


def _drawing(picture: object) -> Markup:
    match picture:
        case Plot():
            return draw_plot(picture)
        case Tree():
            return draw("tree.html", root=_pruned(picture))
        case Film():
            return _film(picture)
    raise TypeError(f"a picture is a Plot, a Tree or a Film, not a {type(picture).__name__}")


def _pruned(root: Tree) -> Tree:
    """The levels nearest the root. A tree that shares branches can be vast when written out."""
    level, room, depth = [root], MAX_NODES, 0
    while level and depth < MAX_DEPTH:
        room -= sum(len(node.children) for node in level)
        if room < 0 and depth:
            break
        level, depth = [child for node in level for child in node.children[:MAX_NODES]], depth + 1

    def cut(node: Tree, depth: int) -> Tree:
        kept = [cut(child, depth - 1) for child in node.children[: MAX_NODES if depth else 0]]
        more = [Tree("…")] * (len(kept) < len(node.children))
        return Tree(node.label, kept + more, node.note)

    return cut(root, depth)


def _film(film: Film) -> Markup:
    if not 0 < sum(map(len, film.frames)) <= MAX_BOXES:
        raise ValueError(f"a film must have from 1 to {MAX_BOXES:,} boxes in all its frames")
    boxes = [box for frame in film.frames for box in frame]
    left, right = min(b.x for b in boxes), max(b.x + b.width for b in boxes)
    bottom, top = min(b.y for b in boxes), max(b.y + b.height for b in boxes)

    def sides(track: Sequence[Box]) -> Iterator[tuple[str, list[str]]]:
        places = [(b.x - left, top - b.y - b.height, b.width, b.height) for b in track]
        for name, values in zip(Box._fields, zip(*places, strict=True), strict=False):
            yield name, [f"{value:g}" for value in values]

    tracks = [
        (track[0].colour and 1 + (track[0].colour - 1) % COLOURS, list(sides(track)))
        for track in zip(*film.frames, strict=True)
    ]
    seconds = (len(film.frames) - 1) / film.frames_per_second
    return draw("film.html", width=right - left, height=top - bottom, tracks=tracks, length=seconds)
