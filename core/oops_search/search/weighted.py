"""Growth in an untyped language: any token may come next, as the running program's bias has it."""

from collections.abc import Iterable
from functools import lru_cache

from oops_search.kernel.layout import count_bits, lowest_bit
from oops_search.kernel.memory import Memory
from oops_search.machine.bias import ACTIVE, NEUTRAL, ROLES, SHIFTS, Bias, mask
from oops_search.machine.control import Calls, Control
from oops_search.machine.instruction import Instruction, Token, Word
from oops_search.machine.language import Language
from oops_search.machine.parts import DataStack
from oops_search.machine.state import Cells, shared, variant
from oops_search.machine.verifier import Verifier
from oops_search.search.explorer import Growth
from oops_search.search.settings import Prior, Shortcuts

DEPTHS = 5
"""Stacks of this many cells or more are taken to feed any token."""


class Weighted(Growth):
    bias: Bias
    ds: DataStack
    penalty: float = shared()
    fed: Cells = shared(0)
    """For each depth of the stack, the mask of the tokens that it can feed."""
    cast: Cells = shared(0)
    """For each role, the mask of the tokens that have it."""

    @staticmethod
    def sized(words: int) -> type["Weighted"]:
        return variant(Weighted, fed=shared((DEPTHS + 1) * words), cast=shared(len(ROLES) * words))

    def branch(self, p: float, top: int) -> int:
        bias, counters, words = self.bias, self.counters, self.bias.mask_words
        share = self.penalty / bias.total()
        unit = p * share
        need = self.budget.floor() / unit
        peak = max(bias.peaks[ACTIVE], bias.peaks[SHIFTS])
        heaviest = max(peak, bias.peaks[NEUTRAL])
        if need > heaviest:
            counters.cut_startup += self.budget.lasts(unit * heaviest)
            return top
        # A neutral token must leave enough for one that is not: nothing else can solve the case.
        neutral_need = need / min(peak * share, 1.0)
        depth = DEPTHS if self.code.quoting else min(self.ds.size, DEPTHS)
        for word in range(words):
            neutral = self.cast[NEUTRAL * words + word]
            affordable = -1 if need <= bias.light else bias.heavy[word]
            fed = affordable & self.fed[depth * words + word]
            counters.cut_feed += count_bits((affordable ^ fed) & self.fed[DEPTHS * words + word])
            tokens = fed
            if neutral_need > bias.peaks[NEUTRAL]:
                tokens &= ~neutral
            elif neutral_need > bias.light:
                tokens &= ~neutral | bias.heavy[word]
            counters.cut_lookahead += count_bits(fed ^ tokens)
            while tokens:
                bit = lowest_bit(tokens)
                tokens &= tokens - 1
                weight = bias.weight(64 * word + bit)
                self.choices[top], self.chances[top] = 64 * word + bit, unit * weight
                top += (weight > 0) & (weight >= (neutral_need if neutral >> bit & 1 else need))
        return top

    def append(self, choice: int) -> None:
        self.code.frontier += 1
        self.code.tokens[self.code.frontier] = choice

    def last(self) -> int:
        return self.code.frontier


def configure(
    memory: Memory, language: Language, roles: Iterable[int], prior: Prior, shortcuts: Shortcuts
) -> None:
    words = len(memory[Bias].heavy)
    needs = {
        number: len(token.takes) if isinstance(token, Instruction) and shortcuts.feed else 0
        for number, token in language.tokens.items()
    }
    fed = [[n for n in needs if min(needs[n], DEPTHS) <= depth] for depth in range(DEPTHS + 1)]
    cast = [[n for n, has in enumerate(roles, 1) if has == role] for role in ROLES]
    growth = memory[Weighted]
    growth.penalty = prior.length_penalty
    growth.fed = [word for tokens in fed for word in mask(tokens, words)]
    growth.cast = [word for tokens in cast for word in mask(tokens, words)]


@lru_cache(maxsize=64)
def roles_of(language: Language, verifier: Verifier) -> tuple[int, ...]:
    """Each token's role, from the parts that its signature names."""

    def role(token: Token, callers: frozenset[Word] = frozenset()) -> int:
        if verifier.notices(token):
            return ACTIVE
        if isinstance(token, Word):
            return NEUTRAL if token in callers else role_of_word(token, callers | {token})
        assert isinstance(token, Instruction)
        # Inside a word, a return only ends the word's own call.
        if token.performs or (Control if callers else Calls) in token.parts:
            return ACTIVE
        return SHIFTS if Bias in token.parts else NEUTRAL

    def role_of_word(word: Word, callers: frozenset[Word]) -> int:
        run = _unquoted([language.tokens[n] for n in language.parse(word.body)])
        last = run[-1] if run else None
        if not (isinstance(last, Instruction) and list(last.parameters.values()) == [Calls]):
            return ACTIVE  # It may run on into the code that follows it.
        return max(role(token, callers) for token in run)

    return tuple(role(token) for token in language.tokens.values())


def _unquoted(body: Iterable[Token]) -> list[Token]:
    run, quoting = [], False
    for token in body:
        if isinstance(token, Instruction) and token.immediate:
            quoting = not quoting
        elif not quoting:
            run.append(token)
    return run
