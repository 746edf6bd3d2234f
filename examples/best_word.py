"""Find the run of tokens that would most shorten an experience, if it were one word.

    python examples/best_word.py EXPERIENCE [TIME]

Solomonoff notes that making experience more compact is itself a problem of optimisation.
`oops compress` does this job with typed pieces that may have holes, and a search of its own.
"""

import sys

from oops_search import maximize, show

LONGEST = 8


def best_word(programs, time):
    tokens = " | ".join(programs).split()
    text = f" {'  '.join(tokens)} "

    def word(p):
        start, length = divmod(p, LONGEST)
        return tokens[start : start + 1 + length]

    def saving(p: int) -> int:
        """Each use becomes one token, and the word is written once."""
        run = word(p)
        uses = 0 if "|" in run else text.count(f" {'  '.join(run)} ")
        return uses * (len(run) - 1) - len(run)

    best = maximize(saving, time=time, within=range(LONGEST * len(tokens)))
    return " ".join(word(best.p)), best.value


if __name__ == "__main__":
    solutions = show(sys.argv[1])["solutions"]
    found, saved = best_word([each["program"] for each in solutions], [*sys.argv, "5s"][2])
    print(f"{found}  saves {saved} tokens")
