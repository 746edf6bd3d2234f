"""The tokens of a formula, and errors that point at their place."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from oops_search import InputError

MAX_CHARACTERS = 2000
MAX_NESTING = 40


class Token(NamedTuple):
    """`kind` is the name of the group that matched, and empty at the end of the text."""

    kind: str
    text: str
    start: int


class Scanner:
    def __init__(self, text: str, pattern: re.Pattern[str]) -> None:
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"a formula can have at most {MAX_CHARACTERS:,} characters")
        if not text.strip():
            raise InputError("the formula is empty")
        self.text = text
        self.tokens: list[Token] = []
        self.position = self.depth = start = 0
        while start < len(text):
            if text[start].isspace():
                start += 1
            elif match := pattern.match(text, start):
                self.tokens.append(Token(match.lastgroup or "", match[0], start))
                start = match.end()
            else:
                raise self.error(f"{text[start]!r} has no meaning here", Token("", "", start))
        self.tokens.append(Token("", "", len(text.rstrip())))

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, kind: str) -> bool:
        self.position += (found := self.next.kind == kind)
        return found

    def expect(self, kind: str, what: str) -> None:
        if not self.accept(kind):
            raise self.expected(what)

    def expected(self, what: str) -> InputError:
        found = repr(self.next.text) if self.next.kind else "the end"
        return self.error(f"expected {what}, but found {found}")

    def error(self, message: str, token: Token | None = None) -> InputError:
        start = (token or self.next).start
        around = f"{self.text[max(start - 25, 0) : start]}>>>{self.text[start : start + 25]}"
        shown = "".join(each if each.isprintable() else " " for each in around)
        return InputError(f"column {start + 1}: {message}: {shown.strip()}")

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"a formula can be nested at most {MAX_NESTING} deep")
        yield
        self.depth -= 1
