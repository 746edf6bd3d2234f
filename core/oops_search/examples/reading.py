"""Reading examples from a file, a typed sequence or Python values."""

from numbers import Integral
from pathlib import Path

from oops_search.errors import InputError
from oops_search.examples import limits
from oops_search.examples.checking import checked
from oops_search.examples.files import file_label, names_file, read_text
from oops_search.examples.json_text import json_entries, looks_like_json
from oops_search.examples.messages import located
from oops_search.examples.model import Examples
from oops_search.examples.objects import object_entries
from oops_search.examples.tables import table_entries
from oops_search.examples.typed import typed_entries


def read_examples(source: object, offset: int | None = None) -> Examples:
    """The checked examples in `source`, with `offset` as the index of a sequence's first term."""
    if offset is not None:
        offset = _checked_offset(offset)
    if isinstance(source, Examples):
        if offset is not None and (source.terms is None or offset != source.offset):
            raise InputError("these examples are already read, so an offset cannot be applied")
        return source
    if isinstance(source, Path) or (isinstance(source, str) and names_file(source)):
        with located(file_label(Path(source))):
            return _from_file(Path(source), offset)
    if isinstance(source, str):
        return _from_text(source, offset)
    return checked(object_entries(source), offset)


def _checked_offset(offset: object) -> int:
    if isinstance(offset, bool) or not isinstance(offset, Integral):
        raise InputError("the offset must be an integer")
    if abs(int(offset)) > limits.MAX_OFFSET:
        raise InputError(f"the offset can be at most {limits.MAX_OFFSET:,} away from 0")
    return int(offset)


def _from_text(text: str, offset: int | None) -> Examples:
    if len(text) > limits.MAX_BYTES:
        raise InputError(limits.too_large())
    return checked(json_entries(text) if looks_like_json(text) else typed_entries(text), offset)


def _from_file(path: Path, offset: int | None) -> Examples:
    text, suffix = read_text(path), path.suffix.lower()
    if suffix in (".json", ".jsonl", ".ndjson") or looks_like_json(text):
        return checked(json_entries(text), offset)
    entries = table_entries(text, may_wrap=suffix not in (".csv", ".tsv"))
    return checked(entries, offset, shortest=2)
