"""What each token of an untyped language can do toward solving a case, read from its signature."""

from functools import lru_cache

from oops_search.machine.bias import Bias
from oops_search.machine.control import Control
from oops_search.machine.instruction import Instruction, Token, Word
from oops_search.machine.language import Language
from oops_search.machine.verifier import Verifier

NEUTRAL, SHIFTS, ACTIVE = ROLES = range(3)
"""Outside any call, a token changes only data; or shifts the bias; or may jump or solve the case.

After a token that is not active, the program halts or asks for another.
"""


@lru_cache(maxsize=64)
def roles_of(language: Language, verifier: Verifier) -> dict[int, int]:
    def is_local(token: Token, callers: frozenset[Word]) -> bool:
        """Whether neither the verifier nor the bias can tell that a word has run this token."""
        if verifier.notices(token):
            return False
        if isinstance(token, Word):
            body = (language.tokens[number] for number in language.parse(token.body))
            inside = callers | {token}
            return token in callers or (token.returns and all(is_local(t, inside) for t in body))
        return isinstance(token, Instruction) and not token.performs and Bias not in token.parts

    def role(token: Token) -> int:
        if isinstance(token, Instruction) and not (token.performs or verifier.notices(token)):
            return ACTIVE if Control in token.parts else SHIFTS if Bias in token.parts else NEUTRAL
        return NEUTRAL if is_local(token, frozenset()) else ACTIVE

    return {number: role(token) for number, token in language.tokens.items()}
