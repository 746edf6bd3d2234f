"""Examples in JSON, as one document or as one object a line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from oops_search.errors import InputError
from oops_search.examples import limits
from oops_search.examples.cells import integer
from oops_search.examples.checking import Entry
from oops_search.examples.messages import quoted
from oops_search.examples.objects import object_entries, object_entry

_START = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{])')
_CONTENT = re.compile(r"\S")


def looks_like_json(text: str) -> bool:
    """Whether the text starts with an object, or with a list of objects or lists."""
    return bool(_START.match(text))


def json_entries(text: str) -> list[Entry]:
    """One entry for each item of the only document, or for each of several documents."""
    documents = limits.at_most(limits.MAX_EXAMPLES, _documents(text), limits.TOO_MANY_EXAMPLES)
    if len(documents) == 1:
        return object_entries(documents[0][1])
    return [object_entry(f"row {line}", document) for line, document in documents]


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_int=integer)
    line, start, end = 1, 0, 0
    while content := _CONTENT.search(text, end):
        line += text.count("\n", start, content.start())
        start = content.start()
        try:
            document, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"not valid JSON: {error}") from None
        except RecursionError:
            raise InputError("the JSON is nested too deeply") from None
        yield line, document


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record:
            raise InputError(f"an object has the key {quoted(key)} twice")
        record[key] = value
    return record
