"""The theorems in a file: a formula on each line, or the statements of `pmproofs.txt`."""

import re
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from oops_search import InputError, file_label, located, read_text
from oops_symbolic.logic.checker import Formula
from oops_symbolic.logic.formulas import parse

MAX_THEOREMS = 5000
_RULE = re.compile(r"^-{20,}[ \t\r]*$", re.MULTILINE)
_STEPS = re.compile(r"; *! *(?:Result of proof|[0-9]+ steps?\b)")
_PROOF = re.compile(r"[D123\s]+")
_ENTRY = re.compile(r"([^;]*);[ \t]*(?:!(.*))?")
_CREDITS = re.compile(r"\s*\([A-Z]{2,3}\b[^()]*\)")


@frozen
class Statement:
    name: str
    text: str
    formula: Formula


def read_statements(path: Path) -> list[Statement]:
    with located(file_label(path)):
        text = read_text(path)
        listed = _entries(text) if _STEPS.search(text) else _lines(text)
        statements: list[Statement] = []
        for line, name, formula in listed:
            if len(statements) == MAX_THEOREMS:
                raise InputError(f"a file can have at most {MAX_THEOREMS:,} formulas")
            with located(f"line {line}"):
                statements.append(Statement(name or formula, formula, parse(formula)))
        if not statements:
            raise InputError("there is no formula")
        return statements


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    """`#` starts a comment, and `; !` a name."""
    for number, line in enumerate(text.splitlines(), 1):
        formula, _, name = line.partition("#")[0].partition(";")
        if name.strip()[:1] not in ("", "!"):
            raise InputError(f"line {number}: put one formula on a line, and only `! name` after ;")
        if formula.strip():
            yield number, _name(name.strip().removeprefix("!")), formula.strip()


def _entries(text: str) -> Iterator[tuple[int, str, str]]:
    """A preamble ends with the last line of dashes before any proof. Proofs are passed over."""
    first = next(_STEPS.finditer(text)).start()
    start = max((rule.end() for rule in _RULE.finditer(text, 0, first)), default=0)
    text = text[:start] + _RULE.sub("", text[start:])
    line = 1 + text.count("\n", 0, start)
    while entry := _ENTRY.match(text, start):
        formula, comment = " ".join(entry[1].split()), (entry[2] or "").strip()
        line, start = line + entry[0].count("\n"), entry.end()
        if not (comment.startswith("Result of proof") or _PROOF.fullmatch(formula)):
            yield line, _name(comment), formula
    if text[start:].strip():
        raise InputError(f"after line {line}, a statement lacks its ';'")


def _name(comment: str) -> str:
    """A theorem of the Principia goes by its number."""
    name = _CREDITS.sub("", comment).strip()
    return name.split()[0] if name.startswith("*") else name
