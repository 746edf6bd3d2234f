"""Growth in an untyped language: any token may come next, as the running program's bias has it."""

from collections import Counter

from oops_search.kernel.layout import count_bits, lowest_bit
from oops_search.kernel.memory import Memory
from oops_search.machine.bias import Bias, mask
from oops_search.machine.control import Calls
from oops_search.machine.instruction import Instruction
from oops_search.machine.machine import Store
from oops_search.machine.parts import DataStack
from oops_search.machine.state import Cells, Reals, State, cells, shared, table, variant, wrapped
from oops_search.search.explorer import Growth
from oops_search.search.loader import Loader
from oops_search.search.roles import ACTIVE, NEUTRAL, ROLES, SHIFTS, roles_of
from oops_search.search.settings import Shortcuts

DEPTHS = 5
"""A stack of this many cells is taken to feed any token."""


class Outlook(State):
    """What the current pattern allows. It is worked out again only when the bias has shifted.

    Every solver ends with an active token. So a token of another role is worth trying only if the
    program can then afford an active one, either at once or after a shift that favours it.
    """

    bias: Bias
    penalty: float = shared()
    roles: Cells = table()
    boosts: Cells = table()
    """Triples: some shift can add so much to a token of this role, and so much to the total."""

    share: Reals = cells(1)
    """The probability of a unit of weight."""
    peaks: Reals = cells(len(ROLES))
    """For each role, a weight that none of its tokens exceeds."""
    markups: Reals = cells(len(ROLES))
    """For each role, 1 over the highest probability of the tokens that must follow it."""

    def settle(self) -> None:
        bias, peaks = self.bias, self.peaks
        for role in range(len(peaks)):
            peaks[role] = bias.light
        for word in range(bias.mask_words):
            tokens = bias.heavy[word]
            while tokens:
                token = 64 * word + lowest_bit(tokens)
                tokens = wrapped(tokens & tokens - 1)
                peaks[self.roles[token]] = max(peaks[self.roles[token]], bias.weight(token))
        shifted = 1.0 if bias.spares else 0.0
        for i in range(0, len(self.boosts), 3):
            gain, growth = self.boosts[i + 1], self.boosts[i + 2]
            shifted = max(shifted, (peaks[self.boosts[i]] + gain) / (bias.total() + growth))
        shifted = min(shifted, 1.0) * self.penalty
        self.share[0] = share = self.penalty / bias.total()
        self.markups[ACTIVE] = 1
        self.markups[SHIFTS] = 1 / shifted
        self.markups[NEUTRAL] = 1 / min(share * max(peaks[ACTIVE], peaks[SHIFTS] * shifted), 1.0)
        bias.settled = 1


class Weighted(Growth):
    bias: Bias
    outlook: Outlook
    ds: DataStack
    calls: Calls
    fed: Cells = shared(0)
    """For each depth of the stack, the mask of the tokens that it can feed."""
    cast: Cells = shared(0)
    """For each role, the mask of the tokens that have it."""

    @staticmethod
    def sized(words: int) -> type["Weighted"]:
        return variant(Weighted, fed=shared((DEPTHS + 1) * words), cast=shared(len(ROLES) * words))

    def branch(self, p: float, top: int) -> int:
        bias, outlook, counters, words = (
            self.bias,
            self.outlook,
            self.counters,
            self.bias.mask_words,
        )
        if not bias.settled:
            outlook.settle()
        unit = p * outlook.share[0]
        heaviest = max(outlook.peaks[NEUTRAL], outlook.peaks[SHIFTS], outlook.peaks[ACTIVE])
        if not self.budget.affords(unit * heaviest):
            counters.cut_startup += self.budget.lasts(unit * heaviest)
            return top
        need = self.budget.need(unit)
        # Inside a call, even a return is a jump, so the roles do not hold.
        markup = 0.0 if self.calls.depth else 1.0
        depth = DEPTHS if self.code.quoting else min(self.ds.size, DEPTHS)
        for word in range(words):
            affordable = self.fed[DEPTHS * words + word] if need <= bias.light else bias.heavy[word]
            fed = affordable & self.fed[depth * words + word]
            tokens = 0
            for role in range(len(outlook.peaks)):
                least = need * markup * outlook.markups[role]
                some = bias.heavy[word] if least <= outlook.peaks[role] else 0
                tokens |= (
                    fed & self.cast[role * words + word] & (-1 if least <= bias.light else some)
                )
            counters.cut_feed += count_bits(affordable ^ fed)
            counters.cut_lookahead += count_bits(fed ^ tokens)
            while tokens:
                token = 64 * word + lowest_bit(tokens)
                tokens = wrapped(tokens & tokens - 1)
                weight = bias.weight(token)
                self.choices[top], self.chances[top] = token, unit * weight
                least = need * max(markup * outlook.markups[outlook.roles[token]], 1.0)
                top += (weight > 0) & (weight >= least)
        return top

    def append(self, choice: int) -> None:
        self.code.frontier += 1
        self.code.tokens[self.code.frontier] = choice

    def last(self) -> int:
        return self.code.frontier


def configure(memory: Memory, loader: Loader, shortcuts: Shortcuts) -> float:
    """Prepare to grow the loader's code, and return the probability to start from."""
    language, verifier = loader.engine.language, loader.verifier
    words, tokens = len(memory[Bias].heavy), language.tokens
    roles = roles_of(language, verifier.adapted(typed=False))
    if not shortcuts.lookahead:
        roles = dict.fromkeys(tokens, ACTIVE)
    needs = {
        number: len(token.takes) if isinstance(token, Instruction) and shortcuts.feed else 0
        for number, token in tokens.items()
    }
    fed = [[n for n in tokens if min(needs[n], DEPTHS) <= depth] for depth in range(DEPTHS + 1)]
    cast = [[n for n in tokens if roles[n] == role] for role in ROLES]
    growth, outlook = memory[Weighted], memory[Outlook]
    growth.fed = [word for each in fed for word in mask(each, words)]
    growth.cast = [word for each in cast for word in mask(each, words)]
    outlook.penalty = loader.prior.length_penalty
    outlook.roles = [NEUTRAL, *roles.values()]
    outlook.boosts = _boosts(loader.store, roles)
    return 1.0


def _boosts(store: Store, roles: dict[int, int]) -> list[int]:
    """The triples of `Outlook.boosts`. Of the boosts with the same gain, the shortest does most."""
    unit = len(roles)
    # Adding 1 to a weight, or taking 1 from another, does no more than this.
    least_growth = {(SHIFTS, 1): 0, (ACTIVE, 1): 0}
    for program in store.listing():
        for token, times in Counter(program).items():
            if roles[token] != NEUTRAL:
                key, growth = (roles[token], unit * times), unit * len(program)
                least_growth[key] = min(growth, least_growth.get(key, growth))
    return [number for key, growth in least_growth.items() for number in (*key, growth)]
