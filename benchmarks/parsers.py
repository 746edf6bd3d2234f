"""Looks for input on which a parser takes more than linear time.

    python benchmarks/parsers.py [SECONDS]

Each trial repeats a short random piece inside a valid input. One that is slow for its size is tried
at four times the size, and listed if that takes over eight times as long.
"""

import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from time import process_time

from oops_search import InputError, Registry
from oops_search.durations import seconds
from oops_search.examples.reading import read_examples
from oops_search.training.sequence import read_sequence
from oops_sequences.oeis import read_stripped

SIZE = 8000
SUSPECT = 0.01
PIECES = [*' \t\n,;|"[]{}()#?.-+e/=01aA\xa0', '""', "000", "x ", '"a",', "a."]
REGISTRY = Registry()


def main(limit: float, folder: Path) -> None:
    def from_file(name, read):
        def parse(text):
            (folder / name).write_text(text, encoding="utf-8")
            read(folder / name)

        return parse

    toml = 'time = "1s"\nboost = ["c1"]\n[[stage]]\nproblem = "hanoi"\nsizes = "1..3"\n'
    parsers = {
        "typed": (read_examples, "[1, 2 000, 3.0]"),
        "json": (read_examples, '[{"input": [1], "output": 2}]'),
        "csv": (from_file("a.csv", read_examples), 'T\nn,y\n1,"[2]" # c\n2,[3]\n'),
        "text": (from_file("a.txt", read_examples), "n\n1\n2\n"),
        "oeis": (from_file("stripped", read_stripped), "A1 ,1, 2,\n"),
        "toml": (from_file("a.toml", lambda path: read_sequence(path, REGISTRY)), toml),
        "duration": (seconds, "1.5 s"),
        "program": (REGISTRY.language("typed").parse, "x 12 add"),
    }

    def timed(parse, text):
        start = process_time()
        with suppress(InputError):
            parse(text)
        return process_time() - start

    rng, trials, listed = random.Random(0), 0, 0
    while process_time() < limit:
        name, (parse, sample) = rng.choice(list(parsers.items()))
        cut, piece = rng.randint(0, len(sample)), "".join(rng.choices(PIECES, k=rng.randint(1, 3)))
        head, tail = sample[:cut], rng.choice(["", "!"]) + sample[cut:]
        small, large = (head + piece * (n // len(piece)) + tail for n in (SIZE, 4 * SIZE))
        trials += 1
        if (quick := timed(parse, small)) > SUSPECT and (slow := timed(parse, large)) > 8 * quick:
            listed += 1
            print(f"{name}: {head!r} {piece!r}... {tail!r}: {quick:.2f} s, then {slow:.2f} s")
    print(f"{listed} of {trials:,} inputs took more than linear time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(float(sys.argv[1]) if sys.argv[1:] else 60, Path(scratch))
