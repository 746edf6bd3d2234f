"""Random programs that dwell on some tokens of a language."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from oops_search.machine.instruction import Instruction, Token
from oops_search.machine.language import Program, Variable
from oops_search.machine.rules import Signature
from oops_search.search.alphabet import Alphabet
from oops_search.search.edges import FINAL, RETURN
from oops_search.search.grammar import Grammar
from oops_search.search.loader import Loader

MAX_LENGTH = 12
Wanted = Callable[[Token | None], bool]


def random_programs(
    loader: Loader, signature: Signature, wanted: Sequence[Wanted], rng: Random
) -> Iterator[Program]:
    """Each token is drawn from all, from those that push a value, or from the most `wanted`."""

    def choose(tokens: Sequence[Token | None]) -> int:
        tests = rng.choice([wanted, wanted, [_pushes], [_pushes], []])
        pools = ([i for i, token in enumerate(tokens) if test(token)] for test in tests)
        return rng.choice(next(filter(None, pools), range(len(tokens))))

    language = loader.engine.language
    if not language.typed:
        numbers = [number for number, weight in loader.weights.items() if weight]
        tokens = [language.tokens[number] for number in numbers]
        while True:
            yield tuple(numbers[choose(tokens)] for _ in range(rng.randint(1, MAX_LENGTH)))
    alphabet = Alphabet(loader)
    grammar = Grammar(signature, alphabet.symbols, 1, lookahead=True)
    edges, start = grammar.edges, grammar.start(())
    while grammar.first[start] < grammar.first[start + 1]:
        state, length = start, rng.randint(1, MAX_LENGTH)
        program: list[int] = []
        returns: list[int] = []
        while state != FINAL:
            # The first edge of a state is the quickest way to the end.
            edge, stop = grammar.first[state : state + 2]
            if len(program) < length:
                edge += choose([alphabet.symbols[s].token for s in edges.symbol[edge:stop]])
            program.append(alphabet.numbers[edges.symbol[edge]])
            state = edges.target[edge]
            if edges.resume[edge] != FINAL:
                returns.append(edges.resume[edge])
            elif state == RETURN:
                state = returns.pop()
        yield tuple(program)


def _pushes(token: Token | None) -> bool:
    if isinstance(token, Instruction):
        return bool(token.gives) and not (token.takes or token.blocks or token.parts)
    return token is None or isinstance(token, Variable)
