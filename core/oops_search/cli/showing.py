"""An experience as text."""

from collections.abc import Iterator
from textwrap import indent, shorten
from typing import Any

from oops_search.cli.output import use_line

SHOWN_SOLUTIONS = 40
SHOWN_WEIGHTS = 10


def overview(shown: dict[str, Any]) -> Iterator[str]:
    solutions, words = shown["solutions"], shown["words"]
    solved = sum(each["status"] == "solved" for each in solutions)
    plugins = ", ".join(f"{name} {version}".rstrip() for name, version in shown["plugins"].items())
    learned = f"{len(words)} words; {shown['tokens']:,} tokens in all"
    yield f"{solved:,} of {len(solutions):,} problems solved; {learned}"
    yield f"format {shown['format']}; needs {plugins or 'no plugin'}"
    if solutions:
        yield "\nSolutions"
        if earlier := solutions[:-SHOWN_SOLUTIONS]:
            yield f"  ... {len(earlier):,} earlier ones; see --json"
    for each in solutions[-SHOWN_SOLUTIONS:]:
        note = "" if each["status"] == "solved" else f"  ({each['status']})"
        yield f"  {each['name']}:  {shorten(each.get('answer', ''), 200) or each['program']}{note}"
    if words:
        yield "\nWords"
    yield from (f"  {_word(word)}" for word in words)
    if shown["weights"]:
        yield "\nHow often the commonest tokens were taken, when they could be"
    for domain, weights in shown["weights"].items():
        rates = (f"{token} {rate:.0%}" for token, rate in list(weights.items())[:SHOWN_WEIGHTS])
        yield f"  {domain}:  {'  '.join(rates)}"


def details(shown: dict[str, Any]) -> Iterator[str]:
    for word in shown["words"]:
        yield _word(word)
        yield from (f"  {use_line(use)}" for use in word["uses"])
    for each in shown["solutions"]:
        yield f"{each['name']}: {each['status']}, in {each['language']}"
        if "statement" in each:
            yield f"  problem   {each['statement']}"
            yield f"  answer    {each['answer']}"
        elif "examples" in each:
            start = shorten(each["examples"][:200].replace(",", ", "), 70)
            yield f"  examples  {each['size']:,}: {start}"
        else:
            yield f"  trained   up to size {each['size']}"
        if each["program"]:
            yield f"  program   {each['program']}"
        if each["lesson"]:
            yield f"  called    {each['called']:,} times, as {each['word']}"
            yield f"  found as  {each['lesson']}  ({each['domain']})"
        elif "address" in each:
            yield f"  address   {each['address']}, with {each['frozen']} frozen programs"
        yield from (f"            {use_line(use)}" for use in each["uses"])
        work = (
            f"{each['candidates']:,} candidates, {each['steps']:,} steps, {each['seconds']:.2f} s"
        )
        yield f"  cost      {each['bits']:.1f} bits; {work}"
        if "python" in each:
            yield "\n" + indent(each["python"], "  ")


def _word(word: dict[str, Any]) -> str:
    return f"{word['name']}  {word['body']}  [{word['type']}]  called {word['called']:,} times"
