"""The solutions, words and weights in an experience file."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from oops_search.database import Database
from oops_search.learning.records import Lesson, Record
from oops_search.machine.words import Definition, parse_type
from oops_search.search.bias import Choice, Choices
from oops_search.search.settings import Cost

CHECKSUM, AUTHOR = "checksum of choices", "author"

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


class Storage(Database):
    author = 0
    """Stands for this run in the mark of who has added the latest solution."""

    def definitions(self) -> dict[str, Definition]:
        return {
            name: Definition(name, "", *parse_type(kind), body, language)
            for name, language, kind, body in self._checked("programs")
        }

    def records(self, key: str | None = None) -> dict[str, Record]:
        """All of them, oldest first, or the one with a key."""
        rows = self._checked("solutions", *(("WHERE key = ?", key) if key else ()))
        return {r[0]: Record._make((*r[1:10], Lesson(*r[10:15]), Cost(*r[15:]))) for r in rows}

    def holds(self, record: Record) -> bool:
        """Whether it is stored, whatever it has cost."""
        stored = self.records(record.key).get(record.key)
        return stored is not None and stored._replace(cost=record.cost) == record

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
        """How many problems were solved when each kind of learning was last done, and so on."""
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
        super()._open(written)
        if (verdict := self.ask("PRAGMA quick_check(1)")) != "ok":
            raise self.damaged(verdict.splitlines()[-1])

    def _checked(self, table: str, where: str = "", *values: str) -> Iterator[tuple[Any, ...]]:
        """SQLite notices damage to its own structures, but not to the values in them."""
        for row in self.db.execute(f"SELECT * FROM {table} {where} ORDER BY rowid", values):
            if _crc(content := row[:-1]) != row[-1]:
                raise self.damaged(f"one of its {table} does not match its checksum")
            yield content


def _checksum(choices: Choices) -> int:
    return zlib.crc32(
        "".join(f"{' '.join(map(str, c))} {n:.6f}\n" for c, n in choices.items()).encode()
    )


def _summed(*row: object) -> tuple[object, ...]:
    return (*row, _crc(row))


def _crc(row: tuple[object, ...]) -> int:
    return zlib.crc32("\0".join(map(str, row)).encode())
