"""Sequences that are typed or pasted."""

import re
from itertools import pairwise

from oops_search.errors import InputError
from oops_search.examples import limits
from oops_search.examples.cells import cell_value
from oops_search.examples.checking import Entry
from oops_search.examples.messages import located, quoted

_OEIS_NUMBER = re.compile(r"\AA\d{6}\b[\s:,]*")
_TERM_AND_GAP = re.compile(r"(?!\Z)([^\s,;]*)(\s*[,;]?\s*)")
_GROUPS = re.compile(r"[-+−]?\d{1,3} \d{3}")


def typed_entries(text: str) -> list[Entry]:
    """One entry for each term of the sequence."""
    found = _TERM_AND_GAP.finditer(_bare(text))
    matches = limits.at_most(limits.MAX_EXAMPLES, found, limits.TOO_MANY_EXAMPLES)
    terms = [match[1] for match in matches]
    entries = []
    for number, term in enumerate(terms, 1):
        with located(place := f"term {number}"):
            entries.append(Entry(place, (), cell_value(term)))
    _refuse_split_numbers(terms, [match[2] for match in matches[:-1]])
    return entries


def _bare(text: str) -> str:
    text = _unpunctuated(_OEIS_NUMBER.sub("", text.strip()))
    if text[:1] + text[-1:] in ("[]", "()", "{}"):
        return _unpunctuated(text[1:-1])
    return text


def _unpunctuated(text: str) -> str:
    return text.strip().rstrip(".…,; \t\r\n\xa0")


def _refuse_split_numbers(terms: list[str], gaps: list[str]) -> None:
    """Refuse a gap that may be inside a number, or between the columns of a table."""
    joints = list(zip(terms, gaps, terms[1:], strict=False))
    # A gap that stands between 2 and 3 somewhere is a separator everywhere.
    separators = {gap for left, gap, right in joints if not _GROUPS.fullmatch(f"{left} {right}")}
    kinds = set(gaps)
    for number, (left, gap, right) in enumerate(joints, 1):
        if len(gap) > 1 or gap in ";\t\n" or not _GROUPS.fullmatch(f"{left} {right}"):
            continue
        if right.startswith("0") or (len(kinds) > 1 and gap not in separators):
            raise InputError(
                f"term {number}: {quoted(left + gap + right)} seems to have a thousands separator;"
                " remove it, or separate all terms in the same way"
            )
    if inner := _pairing_gap(gaps):
        left, gap, right = joints[gaps.index(inner)]
        raise InputError(
            f"{quoted(left + gap + right)} may be a decimal or a row of a table;"
            " separate all terms in the same way, or save the table as a file"
        )


def _pairing_gap(gaps: list[str]) -> str | None:
    """The gap that ties terms in twos, as in `1,5; 2; 2,5` or in lines of `n a(n)`."""
    kinds = set(gaps)
    if len(kinds) != 2:
        return None
    if [gap for gap in kinds if "," in gap] == [","] and (",", ",") not in pairwise(gaps):
        return ","
    lines = len(gaps) >= 5 and all(("\n" in gap) == (i % 2 == 1) for i, gap in enumerate(gaps))
    return gaps[0] if lines else None
