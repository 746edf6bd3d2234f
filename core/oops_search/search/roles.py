"""What each token of an untyped language can do toward solving a case, read from its signature."""

from collections.abc import Iterable
from functools import lru_cache

from oops_search.machine.bias import Bias
from oops_search.machine.control import Calls, Control
from oops_search.machine.instruction import Instruction, Token, Word
from oops_search.machine.language import Language
from oops_search.machine.verifier import Verifier

NEUTRAL, SHIFTS, ACTIVE = ROLES = range(3)
"""Outside any call, a token changes only data; or shifts the bias; or may jump or solve the case.

After a token that is not active, the program halts or asks for another.
"""


@lru_cache(maxsize=64)
def roles_of(language: Language, verifier: Verifier) -> dict[int, int]:
    def role(token: Token, callers: frozenset[Word]) -> int:
        if verifier.notices(token):
            return ACTIVE
        if isinstance(token, Word):
            return NEUTRAL if token in callers or is_neutral(token, callers | {token}) else ACTIVE
        assert isinstance(token, Instruction)
        if token.performs or Control in token.parts:
            return ACTIVE
        return SHIFTS if Bias in token.parts else NEUTRAL

    def is_neutral(word: Word, callers: frozenset[Word]) -> bool:
        run = _unquoted(language.tokens[n] for n in language.parse(word.body))
        last = run[-1] if run else None
        # Without a last return, it would run on into the code that follows it.
        returns = isinstance(last, Instruction) and list(last.parameters.values()) == [Calls]
        return returns and all(role(token, callers) == NEUTRAL for token in run)

    return {number: role(token, frozenset()) for number, token in language.tokens.items()}


def _unquoted(body: Iterable[Token]) -> list[Token]:
    run, quoting = [], False
    for token in body:
        if isinstance(token, Instruction) and token.immediate:
            quoting = not quoting
        elif not quoting:
            run.append(token)
    return run
