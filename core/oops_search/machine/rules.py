"""The type rules of typed languages, for programs that users write and for those that grow."""

from attrs import frozen

from oops_search.errors import InputError
from oops_search.machine.instruction import Instruction, Token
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

    def inside(self, instruction: Instruction) -> "Context":
        """An instruction's first block."""
        following = None
        for block in reversed(instruction.blocks):
            following = Context(
                self.arguments, block.gives, True, self.variables + block.takes, following
            )
        assert following
        return following

    def effect(self, token: Token | None) -> Signature | None:
        """What a token takes and gives here, if it may stand here. None is a number."""
        if isinstance(token, Instruction):
            return Signature(token.takes, token.gives)
        if isinstance(token, Variable):
            kinds = self.variables[::-1] if token.local else self.arguments
            return Signature((), (kinds[token.index],)) if token.index < len(kinds) else None
        return Signature((), (INT,)) if token is None else None


def apply(effect: Signature, stack: Kinds) -> Kinds | None:
    """The stack after a token, if the stack can feed it."""
    rest = len(stack) - len(effect.takes)
    return stack[:rest] + effect.gives if rest >= 0 and stack[rest:] == effect.takes else None


def check(language: Language, program: Program, signature: Signature) -> None:
    """Raise an error that names the first token at which `program` is ill-typed."""
    context, stack = Context(signature.takes, signature.gives), Kinds()
    enclosing: list[tuple[Context, Kinds]] = []
    for position, number in enumerate(program, 1):
        token = language.tokens.get(number)
        where = f"token {position}, {language.spell([number])!r},"
        if token is CLOSE or token is END:
            if (token is CLOSE) != bool(enclosing):
                raise InputError(f"{where} is {'inside' if enclosing else 'outside'} a block")
            if stack != context.goal:
                raise InputError(
                    f"{where} needs just {_spell(context.goal)} but finds {_spell(stack)}"
                )
            if token is END:
                if position < len(program):
                    raise InputError(f"{where} is not the last")
                return
            following = context.following
            context, stack = (following, ()) if following else enclosing.pop()
        elif (effect := context.effect(token)) is None:
            raise InputError(f"{where} names a variable that does not exist there")
        elif (after := apply(effect, stack)) is None:
            raise InputError(f"{where} needs {_spell(effect.takes)} but finds {_spell(stack)}")
        elif isinstance(token, Instruction) and token.blocks:
            if len(enclosing) == MAX_NESTING:
                raise InputError(f"{where} nests blocks more than {MAX_NESTING} deep")
            enclosing.append((context, after))
            context, stack = context.inside(token), ()
        else:
            stack = after
    raise InputError("a block lacks its ';'" if enclosing else "the program lacks its 'end'")


def _spell(kinds: Kinds) -> str:
    return f"[{' '.join(kind.name for kind in kinds)}]"
