"""The type rules of typed languages, for programs that users write and for those that grow."""

from attrs import frozen

from oops_search.errors import InputError
from oops_search.machine.instruction import Operation, Token
from oops_search.machine.language import CLOSE, END, Language, Program, Variable
from oops_search.machine.values import INT, Kind

Kinds = tuple[Kind, ...]
MAX_NESTING = 16


@frozen(cache_hash=True)
class Signature:
    """The types of a program's arguments, and of its results."""

    takes: Kinds
    gives: Kinds


@frozen(cache_hash=True)
class Context:
    """A place where tokens are written: the top of a program, or the inside of a block."""

    arguments: Kinds
    goal: Kinds
    """What the stack must hold at the end."""
    nested: bool = False
    variables: Kinds = ()
    """Of this block and those around it, oldest first."""
    following: "Context | None" = None
    """The instruction's next block."""

    def inside(self, operation: Operation) -> "Context":
        """An operation's first block."""
        following = None
        for block in reversed(operation.blocks):
            following = Context(
                self.arguments, block.gives, True, self.variables + block.takes, following
            )
        assert following
        return following

    def effect(self, token: Token | None) -> Signature | None:
        """What a token takes and gives here, if it may stand here. None is a number."""
        if isinstance(token, Operation):
            return Signature(token.takes, token.gives)
        if isinstance(token, Variable):
            kinds = self.variables[::-1] if token.local else self.arguments
            return Signature((), (kinds[token.index],)) if token.index < len(kinds) else None
        return Signature((), (INT,)) if token is None else None

    def allows(self, token: Token | None, stack: Kinds) -> bool:
        if token is CLOSE or token is END:
            return (token is CLOSE) == self.nested and stack == self.goal
        return (effect := self.effect(token)) is not None and apply(effect, stack) is not None


def apply(effect: Signature, stack: Kinds) -> Kinds | None:
    """The stack after a token, if the stack can feed it."""
    rest = len(stack) - len(effect.takes)
    return stack[:rest] + effect.gives if rest >= 0 and stack[rest:] == effect.takes else None


@frozen(cache_hash=True)
class Place:
    """A point in a program, as far as its types go. `outer` is the one after the open blocks."""

    context: Context
    stack: Kinds = ()
    outer: "Place | None" = None
    depth: int = 0

    def after(self, token: Token | None) -> "Place":
        """The next place, or an error that says why the token may not stand here."""
        context, stack = self.context, self.stack
        if token is CLOSE or token is END:
            if (token is CLOSE) != context.nested:
                raise InputError(f"is {'inside' if context.nested else 'outside'} a block")
            if stack != context.goal:
                raise InputError(f"needs just {_spell(context.goal)} but finds {_spell(stack)}")
            if context.following:
                return Place(context.following, (), self.outer, self.depth)
            return self.outer or self
        if (effect := context.effect(token)) is None:
            raise InputError("names a variable that does not exist there")
        if (left := apply(effect, stack)) is None:
            raise InputError(f"needs {_spell(effect.takes)} but finds {_spell(stack)}")
        later = Place(context, left, self.outer, self.depth)
        if not (isinstance(token, Operation) and token.blocks):
            return later
        if self.depth == MAX_NESTING:
            raise InputError(f"nests blocks more than {MAX_NESTING} deep")
        return Place(context.inside(token), (), later, self.depth + 1)


def check(language: Language, program: Program, signature: Signature) -> None:
    """Raise an error that names the first token at which `program` is ill-typed."""
    place = Place(Context(signature.takes, signature.gives))
    for position, number in enumerate(program, 1):
        token = language.tokens.get(number)
        try:
            place = place.after(token)
            if token is END and position < len(program):
                raise InputError("is not the last")
        except InputError as error:
            raise InputError(f"token {position}, {language.spell([number])!r}, {error}") from None
        if token is END:
            return
    raise InputError("a block lacks its ';'" if place.outer else "the program lacks its 'end'")


def _spell(kinds: Kinds) -> str:
    return f"[{' '.join(kind.name for kind in kinds)}]"
