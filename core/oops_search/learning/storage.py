"""The experience file. Each change is one transaction, so runs can share it and can be killed."""

import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from oops_search.errors import InputError
from oops_search.learning.records import Lesson, Record
from oops_search.machine.words import Definition, parse_type
from oops_search.search.bias import Choice, Choices
from oops_search.search.settings import Cost

FORMAT = 1
APPLICATION = int.from_bytes(b"OOPS")
CHECKSUM = "checksum of choices"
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
_COLUMNS = (
    "key, name, examples, offset, size, solved, program, code, bits, work, "
    "domain, language, lesson, lesson_type, offers, candidates, steps, seconds, checksum"
)
_VALUES = ", ".join(f"?{n}" for n in range(1, _COLUMNS.count(",") + 2))
_PUT_RECORD = (
    f"INSERT INTO solutions VALUES ({_VALUES}) ON CONFLICT DO UPDATE SET ({_COLUMNS}) = ({_VALUES})"
)


class Need(NamedTuple):
    """An instruction set or a problem, and the plugin that offered it."""

    kind: str
    name: str
    plugin: str
    version: str


class Storage:
    """Without a path, it lasts for one run. Unless it is to be `written`, the file must exist."""

    def __init__(self, path: str | Path | None, written: bool = True) -> None:
        self.title = "the experience" if path is None else str(path)
        self.path = None if path is None else Path(path).absolute()
        if self.path and not (written or self.path.exists()):
            raise InputError(f"{path}: there is no such file")
        with self._explained():
            self.db = sqlite3.connect(self.path or ":memory:", PATIENCE, isolation_level=None)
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

    def definitions(self) -> dict[str, Definition]:
        return {
            name: Definition(name, "", *parse_type(kind), body, language)
            for name, language, kind, body in self._checked("programs")
        }

    def records(self, key: str | None = None) -> dict[str, Record]:
        """All of them, oldest first, or the one with a key."""
        rows = self._checked("solutions", *(("WHERE key = ?", key) if key else ()))
        return {r[0]: Record._make((*r[1:10], Lesson(*r[10:15]), Cost(*r[15:]))) for r in rows}

    def choices(self) -> Choices:
        menus = dict(self.db.execute("SELECT * FROM menus"))
        rows = self.db.execute("SELECT * FROM choices ORDER BY rowid")
        choices = {Choice(d, s, h, menus.get(m, ""), t): n for d, s, h, m, t, n in rows}
        if _checksum(choices) != self.marks()[CHECKSUM]:
            raise self.damaged("its weights do not match their checksum")
        return choices

    def needs(self) -> list[Need]:
        return list(map(Need._make, self.db.execute("SELECT * FROM needs ORDER BY rowid")))

    def meanings(self) -> dict[tuple[str, str], str]:
        return {row[:2]: row[2] for row in self.db.execute("SELECT * FROM meanings")}

    def marks(self) -> Counter[str]:
        """How many problems were solved when each kind of learning was last done; the CHECKSUM."""
        return Counter(dict(self.db.execute("SELECT * FROM marks")))

    def put_definitions(self, definitions: Iterable[Definition], replace: bool = False) -> None:
        rows = (_summed(each.name, each.language, each.type, each.body) for each in definitions)
        change = "UPDATE SET body = ?4, checksum = ?5" if replace else "NOTHING"
        self.db.executemany(
            f"INSERT INTO programs VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO {change}", rows
        )

    def put_record(self, record: Record) -> None:
        """It keeps the place of any that it replaces."""
        values = (record.key, *record[:-2], *record.lesson, *record.cost)
        # As SQLite will give them back: True as 1, and -0.0 as 0.0.
        plain = (value if isinstance(value, str) else value + 0 for value in values)
        self.db.execute(_PUT_RECORD, _summed(*plain))

    def put_choices(self, choices: Choices) -> None:
        menus = {menu: n for n, menu in enumerate(dict.fromkeys(each.menu for each in choices))}
        self.db.execute("DELETE FROM choices")
        self.db.execute("DELETE FROM menus")
        self.db.executemany("INSERT INTO menus VALUES (?2, ?1)", menus.items())
        rows = ((d, s, h, menus[menu], t, n) for (d, s, h, menu, t), n in choices.items())
        self.db.executemany("INSERT INTO choices VALUES (?, ?, ?, ?, ?, ?)", rows)
        self.put_mark(CHECKSUM, _checksum(choices))

    def put_needs(self, needs: Iterable[Need], meanings: Mapping[tuple[str, str], str]) -> None:
        self.db.executemany("REPLACE INTO needs VALUES (?, ?, ?, ?)", needs)
        rows = ((*key, digest) for key, digest in meanings.items())
        self.db.executemany("REPLACE INTO meanings VALUES (?, ?, ?)", rows)

    def put_mark(self, name: str, value: int) -> None:
        self.db.execute("REPLACE INTO marks VALUES (?, ?)", (name, value))

    def _open(self, written: bool) -> None:
        def ask(question: str) -> Any:
            return self.db.execute(question).fetchone()[0]

        if written and not (self.path and self.path.stat().st_size):
            for statement in SCHEMA.split(";"):
                self.db.execute(statement)
        if ask("PRAGMA application_id") != APPLICATION:
            raise InputError(f"{self.title} is not an experience file")
        if (version := ask("PRAGMA user_version")) > FORMAT:
            raise InputError(
                f"{self.title} has the newer format {version}, and this version of oops-search "
                f"reads {FORMAT}; upgrade to open it"
            )
        if (verdict := ask("PRAGMA quick_check(1)")) != "ok":
            raise self.damaged(verdict.splitlines()[-1])

    def _checked(self, table: str, where: str = "", *values: str) -> Iterator[tuple[Any, ...]]:
        """SQLite notices damage to its own structures, but not to the values in them."""
        for row in self.db.execute(f"SELECT * FROM {table} {where} ORDER BY rowid", values):
            if _crc(content := row[:-1]) != row[-1]:
                raise self.damaged(f"one of its {table} does not match its checksum")
            yield content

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
            raise InputError(f"{self.title}: {error}") from None


def _checksum(choices: Choices) -> int:
    return zlib.crc32(
        "".join(f"{' '.join(map(str, c))} {n:.6f}\n" for c, n in choices.items()).encode()
    )


def _summed(*row: object) -> tuple[object, ...]:
    return (*row, _crc(row))


def _crc(row: tuple[object, ...]) -> int:
    return zlib.crc32("\0".join(map(str, row)).encode())
