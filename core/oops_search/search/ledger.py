"""The part of an experience file that holds stopped runs. It exists once a run has needed it."""

import json
import logging
import zlib
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from attrs import asdict

from oops_search.database import Database

log = logging.getLogger("oops_search")

TABLES = """
CREATE TABLE IF NOT EXISTS runs (id TEXT PRIMARY KEY, command TEXT, facets TEXT);
CREATE TABLE IF NOT EXISTS progress (run TEXT, key TEXT, state BLOB, PRIMARY KEY (run, key))
"""
Facets = Mapping[str, str]
"""A digest of each thing that makes a run the one that it is."""


def pack(value: object) -> bytes:
    """As JSON, in which an attrs object is a table of its fields."""
    text = json.dumps(value, separators=(",", ":"), default=partial(asdict, recurse=False))
    return zlib.compress(text.encode(), 1)


class Ledger(Database):
    """A run's progress is some entries by key. Each is valid whatever becomes of the others."""

    def runs(self, command: str) -> list[Facets]:
        """The latest first."""
        rows = self._select("facets FROM runs WHERE command = ? ORDER BY rowid DESC", command)
        try:
            return [json.loads(facets) for (facets,) in rows]
        except ValueError:
            raise self.damaged("the description of a stopped run cannot be read") from None

    def keys(self, run: str) -> set[str]:
        return {key for (key,) in self._select("key FROM progress WHERE run = ?", run)}

    def read(self, run: str, key: str) -> Any:
        """An entry, or None if it is missing or fails zlib's checksum."""
        for (state,) in self._select("state FROM progress WHERE run = ? AND key = ?", run, key):
            try:
                return json.loads(zlib.decompress(state))
            except (zlib.error, TypeError):
                log.warning("A checkpoint in %s is damaged, so its work is done again.", self.title)
        return None

    def write(
        self,
        run: str,
        about: tuple[str, Facets],
        entries: Mapping[str, bytes],
        dropped: Iterable[str],
    ) -> None:
        """A run that is left with no entry is forgotten."""
        db, (command, facets) = self.db, about
        with self.transaction():
            for statement in TABLES.split(";"):
                db.execute(statement)
            gone = ((run, key) for key in dropped)
            db.executemany("DELETE FROM progress WHERE run = ? AND key = ?", gone)
            rows = ((run, *entry) for entry in entries.items())
            db.executemany("REPLACE INTO progress VALUES (?, ?, ?)", rows)
            db.execute("REPLACE INTO runs VALUES (?, ?, ?)", (run, command, json.dumps(facets)))
            db.execute("DELETE FROM runs WHERE NOT EXISTS (SELECT * FROM progress WHERE run = id)")

    def _select(self, query: str, *values: str) -> list[tuple[Any, ...]]:
        with self.transaction(written=False):
            exists = self.ask("SELECT count(*) FROM sqlite_schema WHERE name = 'runs'")
            return self.db.execute(f"SELECT {query}", values).fetchall() if exists else []
