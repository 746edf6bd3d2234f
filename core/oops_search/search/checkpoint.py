"""Records how far a run has got, so that the same run can go on from there.

A run is a fixed series of phases. Each is recorded under a digest of all that decides its outcome,
so a record can only ever be used rightly. A resumed run starts over, and its recorded phases yield
their candidates without a search. A caller can spare it even that by marking milestones.
"""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from time import perf_counter, strftime
from typing import Any
from uuid import uuid4

from attrs import astuple, define, field
from platformdirs import user_data_path

from oops_search.errors import InputError
from oops_search.search.agenda import UNBEGUN, Agenda, Standing
from oops_search.search.ledger import Facets, Ledger, pack
from oops_search.search.settings import Effort, Settings
from oops_search.search.tree import Candidate, Tree

log = logging.getLogger("oops_search")

VERSION = 1
"""Of the entries. It is part of every key, so those of another version are never read."""
INTERVAL = 2.0
THRIFT = 10
"""A save comes after so many seconds, or so many times as long as the last one took."""
MAX_REPLAYED = 50_000
"""The record of a phase ends when it has yielded so many candidates."""
MILESTONE = "milestone"


def _digest(value: object) -> str:
    return hashlib.sha256(repr((VERSION, value)).encode()).hexdigest()[:32]


@define(eq=False)
class Recording:
    """A phase under way. It is `resumed` if an earlier run has left a record of it."""

    agenda: Agenda
    resumed: bool
    consumed: list[Candidate] = field(factory=list)

    def packed(self) -> bytes:
        routes, found, *counts = self.agenda.standing()
        return pack([routes, [astuple(c, recurse=False) for c in (*self.consumed, *found)], counts])


def _standing(routes: Any, found: Any, counts: Any) -> Standing:
    rows = ((tuple(each) if isinstance(each, list) else each for each in row) for row in found)
    return Standing([*map(tuple, routes)], [Candidate(*row) for row in rows], *counts)  # type: ignore[arg-type]


class Checkpoint:
    """Without an experience file, all stays in memory until the run is left."""

    def __init__(self, settings: Settings) -> None:
        self.path = settings.experience
        self.replays = True
        """False if the caller keeps what it makes of each candidate, and can restore its tables."""
        self.commit: Callable[[], None] = lambda: None
        """Called before a save, for the caller to store what the save takes for granted."""
        self.furnish: Callable[[Path], None] = lambda path: None
        """Called to fill a new experience file, for a run that is left without one."""
        self.owed = False
        """Whether a part of the run has had to be left unfinished while the rest went on."""
        self._command = ""
        self._describe: Callable[[], Mapping[str, object]] = dict
        self._live: dict[Recording, str] = {}
        self._unsaved: dict[str, bytes] = {}
        self._milestone: Callable[[], bytes] | None = None
        self._spent: set[str] = set()
        """The phases that the next milestone makes needless."""
        self._dropped: set[str] = set()
        self._stored: set[str] = set()
        self._due = perf_counter() + INTERVAL
        self._told = self._warned = False

    @cached_property
    def _ledger(self) -> Ledger | None:
        return None if self.path is None else Ledger(self.path)

    @cached_property
    def _facets(self) -> Facets:
        return {name: _digest(value) for name, value in self._describe().items()}

    @cached_property
    def run(self) -> str:
        """The same for the same run. All that have no name share one."""
        return _digest((self._command, self._facets))

    @cached_property
    def earlier(self) -> set[str]:
        """The keys of what earlier runs have left for this one."""
        if not (self._ledger and (runs := self._ledger.runs(self._command))):
            return set()
        changes = ([name for name, now in self._facets.items() if r.get(name) != now] for r in runs)
        if changed := min(changes, key=len):
            log.warning(
                "The stopped run of `%s` in %s cannot be continued, as this one differs in its %s. "
                "It is left as it is, and this run starts from the beginning.",
                *(self._command, self.path, " and its ".join(changed)),
            )
        self._stored |= (keys := self._ledger.keys(self.run))
        return keys

    def name(self, command: str, describe: Callable[[], Mapping[str, object]]) -> None:
        """`describe` is called only if there is something to find or to save."""
        self._command, self._describe = command, describe
        if self.earlier:
            self._tell()

    def milestone(self) -> Any:
        """The latest that an earlier run has marked, or None."""
        return self._read(MILESTONE)

    def mark(self, state: Callable[[], bytes]) -> None:
        """The run can go on from this packed state, and needs no phase that came before it."""
        for key in self._spent:
            self._unsaved.pop(key, None)
        self._dropped |= self._spent & self._stored
        self._milestone, self._spent = state, set()

    def owe(self) -> None:
        """Keep the phases since the last milestone, for a later run to finish them."""
        self.owed |= bool(self._spent)
        self._spent = set()

    @contextmanager
    def recording(self, tree: Tree, phase: float, effort: Effort) -> Iterator[Recording]:
        key = _digest((tree.digest(self.replays), phase))
        if entry := self._read(key):
            self._tell()
        agenda = Agenda(effort, _standing(*entry) if entry else UNBEGUN)
        recording = Recording(agenda, bool(entry))
        self._live[recording] = key
        self._spent.add(key)
        try:
            yield recording
        finally:
            self._end(recording)

    def consume(self, recording: Recording, candidate: Candidate) -> None:
        if self.replays and recording in self._live:
            if len(recording.consumed) == MAX_REPLAYED:
                self._end(recording)
            else:
                recording.consumed.append(candidate)

    def tick(self) -> None:
        if self.path is not None and perf_counter() >= self._due:
            self.save()

    def save(self) -> bool:
        """Say whether it worked. A search is worth going on with even if it did not."""
        if self.path is None:
            return False
        started = self._due = perf_counter()
        try:
            self._write()
        except InputError as error:
            if not self._warned:
                log.warning("The run's progress could not be saved: %s", error)
            self._warned = True
        else:
            self._warned = False
        thrift = 0 if self._warned else THRIFT  # A failure may have been a long wait for a lock.
        self._due = perf_counter() + max(INTERVAL, thrift * (perf_counter() - started))
        return not self._warned

    def finish(self) -> None:
        """The run is done, so its records go."""
        self._dropped |= self._stored & (self._spent | {MILESTONE})
        if self._command and not self.owed:
            self._dropped |= self._stored
        self._unsaved = {k: v for k, v in self._unsaved.items() if k not in self._spent}
        self._unsaved.pop(MILESTONE, None)
        self._milestone = None
        if self._unsaved or self._dropped:
            self.save()

    def leave(self, worth_a_file: bool) -> None:
        """The run stops short, so its records stay."""
        if self.path is not None:
            if self.save() and self._stored - {MILESTONE}:
                log.info("The run is kept in %s, and the same command continues it.", self.path)
        elif worth_a_file and (self._unsaved or self._live or self._milestone):
            folder = Path(os.environ.get("OOPS_DATA_DIR") or user_data_path("oops-search"))
            path = (
                folder / f"{self._command or 'run'}-{strftime('%Y%m%d-%H%M')}-{uuid4().hex[:6]}.db"
            )
            try:
                folder.mkdir(parents=True, exist_ok=True)
                with closing(Ledger(path)) as self._ledger:
                    self.commit()
                    self.furnish(path)
                    self._write()
            except (OSError, InputError) as error:
                log.warning("The run could not be kept: %s", error)
            else:
                log.warning("The run is kept in the experience %s.", path, extra={"kept": path})

    def close(self) -> None:
        if ledger := vars(self).get("_ledger"):
            ledger.close()

    def _read(self, key: str) -> Any:
        return self._ledger.read(self.run, key) if key in self.earlier and self._ledger else None

    def _end(self, recording: Recording) -> None:
        if recording in self._live:
            self._unsaved[self._live[recording]] = recording.packed()
            del self._live[recording]
            recording.consumed.clear()

    def _write(self) -> None:
        assert self._ledger
        if self._milestone:
            self._unsaved[MILESTONE], self._milestone = self._milestone(), None
        entries = self._unsaved | {key: each.packed() for each, key in self._live.items()}
        if entries or self._dropped:
            self.commit()
            self._ledger.write(self.run, (self._command, self._facets), entries, self._dropped)
            self._stored = self._stored - self._dropped | entries.keys()
            self._unsaved, self._dropped = {}, set()

    def _tell(self) -> None:
        if not self._told:
            log.info("Resuming the run in %s where it stopped.", self.path)
        self._told = True
