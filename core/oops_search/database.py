"""The experience file. Each change is one transaction, so runs can share it and can be killed."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oops_search.errors import InputError

FORMAT = 1
APPLICATION = int.from_bytes(b"OOPS")
PATIENCE = 60
"""Seconds to wait for another run's transaction."""

SCHEMA = f"""
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE needs (
    kind TEXT, name TEXT, plugin TEXT, version TEXT, PRIMARY KEY (kind, name));
CREATE TABLE meanings (
    language TEXT, token TEXT, digest TEXT, PRIMARY KEY (language, token));
CREATE TABLE programs (
    name TEXT PRIMARY KEY, language TEXT, type TEXT, body TEXT, checksum INTEGER);
CREATE TABLE solutions (
    key TEXT PRIMARY KEY, name TEXT, examples TEXT, offset INTEGER, size INTEGER, solved INTEGER,
    program TEXT REFERENCES programs, code TEXT, bits REAL, work INTEGER,
    domain TEXT, language TEXT, lesson TEXT, lesson_type TEXT, offers TEXT,
    candidates INTEGER, steps INTEGER, seconds REAL, checksum INTEGER);
CREATE TABLE menus (id INTEGER PRIMARY KEY, tokens TEXT);
CREATE TABLE choices (
    domain TEXT, situation TEXT, history TEXT, menu INTEGER REFERENCES menus, token TEXT,
    count REAL CHECK (count > 0));
CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER)
"""


class Database:
    """Without a path, it lasts for one run. Unless it is to be `written`, the file must exist."""

    def __init__(self, path: str | Path | None, written: bool = True) -> None:
        self.title = "the experience" if path is None else str(path)
        self.path = None if path is None else Path(path).absolute()
        if self.path and not (written or self.path.exists()):
            raise InputError(f"{path}: there is no such file")
        if self.path and written:
            # SQLite would notice only at the first solution. Its journal lies beside the file.
            for needed, what in ((self.path.resolve().parent, "its folder"), (self.path, "it")):
                if needed.exists() and not os.access(needed, os.W_OK):
                    raise InputError(f"{path} cannot be kept up to date, as {what} is read-only")
        with self._explained():
            self.db = sqlite3.connect(
                self.path or ":memory:", timeout=PATIENCE, isolation_level=None
            )
        try:
            with self.transaction(written):
                self._open(written)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self, written: bool = True) -> Iterator[None]:
        """All that is read inside is of one moment, and all or none of what is written stays."""
        with self._explained(), self.db:
            self.db.execute("BEGIN IMMEDIATE" if written else "BEGIN")
            yield

    def damaged(self, cause: object) -> InputError:
        return InputError(f"{self.title} is damaged: {cause}")

    def ask(self, question: str) -> Any:
        return self.db.execute(question).fetchone()[0]

    def _open(self, written: bool) -> None:
        if written and not (self.path and self.path.stat().st_size):
            for statement in SCHEMA.split(";"):
                self.db.execute(statement)
        if self.ask("PRAGMA application_id") != APPLICATION:
            raise InputError(f"{self.title} is not an experience file")
        if (version := self.ask("PRAGMA user_version")) > FORMAT:
            raise InputError(
                f"{self.title} has the newer format {version}, and this version of oops-search "
                f"reads {FORMAT}; upgrade to open it"
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise InputError(f"{self.title} is not an experience file") from None
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
                raise self.damaged(" ".join(str(error).split())[:100]) from None
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise InputError(
                    f"{self.title}: {error}; what it held is intact, so see that the disk has "
                    "room, and run the same command again"
                ) from None
            raise InputError(f"{self.title}: {error}") from None
