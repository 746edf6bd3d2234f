"""The general tokens of the OOPS paper's language, in the paper's order.

Arguments are listed bottom to top. `b` is the base of the current call.
"""

from oops_search.machine.bias import Bias
from oops_search.machine.control import STACK_ORIGIN, Calls, Control
from oops_search.machine.instruction import InstructionSet, Perform
from oops_search.machine.parts import STACK_CELLS, AuxStack, Clock, Code, DataStack, Task
from oops_search.machine.state import Cells, State, cells, require

MAX_VALUE = 10**9
MAX_FUNCTIONS = 100

general = InstructionSet("general")


class Functions(State):
    """The functions that the program has defined, numbered from 1."""

    count: int
    addresses: Cells = cells(MAX_FUNCTIONS)
    arguments: Cells = cells(MAX_FUNCTIONS)
    results: Cells = cells(MAX_FUNCTIONS)


def legal(value: int) -> int:
    require(-MAX_VALUE <= value <= MAX_VALUE)
    return value


def address_above_base(ds: DataStack, n: int) -> int:
    require(1 <= ds.base + n + 1 <= ds.size)
    return STACK_ORIGIN + ds.base + n + 1


def open_gap(ds: DataStack, clock: Clock, above: int, n: int) -> None:
    require(0 <= above <= ds.size and 0 <= n <= STACK_CELLS - ds.size)
    clock.charge(ds.size - above + n)
    ds.size += n
    for i in range(ds.size, above + n, -1):
        ds[i] = ds[i - n]


def push_copies(ds: DataStack, clock: Clock, above: int, n: int) -> None:
    require(n >= 0 and above >= 0 and above + n <= ds.size)
    clock.charge(n)
    for i in range(n):
        ds.push(ds.cells[above + i])


@general()
def bsf(n: int, ds: DataStack, control: Control) -> None:
    """Call the code at ds[b+n+1], keeping the base."""
    control.call(address_above_base(ds, n), -1, -1)


@general()
def boostq(n: int, bias: Bias, code: Code) -> None:
    """Favour the tokens of the nth discovered program."""
    bias.boost(code.words + n)


@general()
def add(x: int, y: int) -> int:
    """x + y."""
    return legal(x + y)


@general()
def mul(x: int, y: int) -> int:
    """x * y."""
    return legal(x * y)


@general()
def powr(x: int, y: int, clock: Clock) -> int:
    """x to the power y, for y from 0 to 30."""
    require(0 <= y <= 30)
    power = 1
    for _ in range(y):
        power = legal(power * x)
        clock.charge(1)
    return power


@general()
def sub(x: int, y: int) -> int:
    """x - y."""
    return legal(x - y)


@general()
def div(x: int, y: int) -> int:
    """x / y, rounded toward 0."""
    quotient = abs(x) // abs(y)
    return quotient if (x < 0) == (y < 0) else -quotient


@general()
def inc(x: int) -> int:
    """x + 1."""
    return legal(x + 1)


@general()
def dec(x: int) -> int:
    """x - 1."""
    return legal(x - 1)


@general()
def by2(x: int) -> int:
    """2x."""
    return legal(2 * x)


@general()
def getq(k: int, ds: DataStack, code: Code, clock: Clock) -> None:
    """Push the tokens of frozen program k."""
    for address in code.addresses(k):
        ds.push(code.tokens[address])
        clock.charge(1)


@general()
def insq(k: int, a: int, ds: DataStack, code: Code, clock: Clock) -> None:
    """Insert the tokens of frozen program k above ds[b+a]."""
    n = len(code.addresses(k))
    open_gap(ds, clock, ds.base + a, n)
    for i in range(n):
        ds[ds.base + a + 1 + i] = code.tokens[code.start(k) + i]


@general()
def findb(x: int, ds: DataStack, clock: Clock) -> int:
    """The position above the base of the lowest cell equal to x."""
    position = 1
    while ds[ds.base + position] != x:
        position += 1
        clock.charge(1)
    return position


@general("incQ")
def raise_weight(token: int, bias: Bias) -> int:
    """Add 1 to the weight of the token on top, which stays."""
    bias.add(token, 1)
    return token


@general("decQ")
def lower_weight(token: int, bias: Bias) -> int:
    """Take 1 from the weight of the token on top, which stays. It must not be the only one left."""
    bias.add(token, -1)
    require(bias.total() > bias.weight(token))
    return token


@general()
def pushpat(bias: Bias) -> None:
    """Store a copy of the current search pattern."""
    bias.store()


@general()
def setpat(i: int, bias: Bias) -> None:
    """Make pattern i the current one."""
    bias.select(i)


@general()
def insn(a: int, c: int, n: int, ds: DataStack, clock: Clock) -> None:
    """Insert the n cells above ds[b+a] above ds[b+c]."""
    source, gap = ds.base + a, ds.base + c
    require(source >= 0 and source + n <= ds.size)
    open_gap(ds, clock, gap, n)
    for i in range(1, n + 1):
        ds[gap + i] = ds[source + i + (n if source + i > gap else 0)]


@general()
def mvn(a: int, c: int, n: int, ds: DataStack, clock: Clock) -> None:
    """Copy n cells from ds[b+a] over those from ds[b+c] onward."""
    source, target = ds.base + a - 1, ds.base + c - 1
    require(n >= 0 and source >= 0 and source + n <= ds.size and 0 <= target <= ds.size)
    require(target + n <= STACK_CELLS)
    clock.charge(n)
    ds.size = max(ds.size, target + n)
    for i in range(n):
        j = i + 1 if target < source else n - i
        ds[target + j] = ds[source + j]


@general()
def deln(a: int, n: int, ds: DataStack, clock: Clock) -> None:
    """Delete the n cells above ds[b+a]."""
    above = ds.base + a
    require(above >= 0 and n >= 0 and above + n <= ds.size)
    clock.charge(ds.size - above - n)
    for i in range(above + 1, ds.size - n + 1):
        ds[i] = ds[i + n]
    ds.size -= n


@general()
def intpf(functions: Functions) -> int:
    """The newest function's count of arguments."""
    return functions.arguments[functions.count - 1]


@general()
def def_(m: int, n: int, functions: Functions, code: Code) -> None:
    """Define a function of m arguments and n results that starts at the next token."""
    functions.addresses[functions.count] = code.ip
    functions.arguments[functions.count] = m
    functions.results[functions.count] = n
    functions.count += 1


@general()
def topf(functions: Functions) -> int:
    """The newest function's number."""
    return functions.count


@general()
def dof(f: int, functions: Functions, control: Control) -> None:
    """Call function f."""
    require(f <= functions.count)
    control.call(functions.addresses[f - 1], functions.arguments[f - 1], functions.results[f - 1])


@general()
def oldf(k: int, code: Code, control: Control) -> None:
    """Call frozen program k, with no arguments or results."""
    control.call(code.start(k), 0, 0)


@general()
def bsjmp(n: int, ds: DataStack, control: Control) -> None:
    """Jump to ds[b+n+1]."""
    control.jump(address_above_base(ds, n))


@general()
def ret(calls: Calls) -> None:
    """Return."""
    calls.leave()


@general()
def rt0(x: int, calls: Calls) -> None:
    """Return if x <= 0."""
    if x <= 0:
        calls.leave()


@general()
def neg(x: int) -> int:
    """-x."""
    return -x


@general()
def eq(x: int, y: int) -> int:
    """1 if x = y, else 0."""
    return int(x == y)


@general()
def grt(x: int, y: int) -> int:
    """1 if y > x, else 0."""
    return int(y > x)


@general()
def clear(ds: DataStack) -> None:
    """Empty the data stack."""
    ds.size = 0


@general()
def del_(x: int) -> None:
    """Drop x."""


@general()
def up(x: int) -> tuple[int, int]:
    """Duplicate x."""
    return x, x


@general()
def ex(x: int, y: int) -> tuple[int, int]:
    """Swap x and y."""
    return y, x


@general()
def jmp1(x: int, address: int, control: Control) -> None:
    """Jump to the address if x > 0."""
    if x > 0:
        control.jump(address)


@general()
def outn(n: int, ds: DataStack) -> int:
    """The nth cell from the top."""
    return ds[ds.size - n + 1]


@general()
def inn(n: int, ds: DataStack) -> None:
    """Overwrite the nth cell from the top with the top one."""
    ds[ds.size - n + 1] = ds.top()


@general()
def cpn(n: int, ds: DataStack, clock: Clock) -> None:
    """Duplicate the top n cells."""
    push_copies(ds, clock, ds.size - n, n)


@general()
def xmn(m: int, n: int, ds: DataStack) -> None:
    """Swap the mth and nth cells from the top."""
    ds.swap(ds.size - m + 1, ds.size - n + 1)


@general()
def outb(n: int, ds: DataStack) -> int:
    """ds[b+n]."""
    return ds[ds.base + n]


@general()
def inb(n: int, ds: DataStack) -> None:
    """Overwrite ds[b+n] with the top cell."""
    ds[ds.base + n] = ds.top()


@general()
def cpnb(n: int, ds: DataStack, clock: Clock) -> None:
    """Push the n cells above the base."""
    push_copies(ds, clock, ds.base, n)


@general()
def xmnb(m: int, n: int, ds: DataStack) -> None:
    """Swap ds[b+m] and ds[b+n]."""
    ds.swap(ds.base + m, ds.base + n)


@general()
def ip2ds(code: Code) -> int:
    """The address of the next token."""
    return code.ip


@general()
def pip(address: int, control: Control) -> None:
    """Jump to the address."""
    control.jump(address)


@general()
def pushdp(ds: DataStack) -> int:
    """The position of the cell that this pushes."""
    return ds.size + 1


@general()
def setdp(n: int, ds: DataStack) -> None:
    """Cut the data stack to n cells."""
    require(0 <= n <= ds.size)
    ds.size = n


@general("toD")
def to_aux(x: int, aux: AuxStack) -> None:
    """Move x to Ds."""
    aux.push(x)


@general("fromD")
def from_aux(aux: AuxStack) -> int:
    """A copy of the top of Ds."""
    return aux.top()


@general("delD")
def drop_aux(aux: AuxStack) -> None:
    """Drop the top of Ds."""
    aux.pop()


@general()
def tsk(task: Task) -> int:
    """The task's number."""
    return task.number


def _constant(n: int) -> None:
    def constant() -> int:
        return n

    constant.__doc__ = f"The number {n}."
    general(f"c{n}")(constant)


for _n in range(6):
    _constant(_n)


@general()
def exec_(token: int) -> Perform:
    """Perform the token with this number."""
    return token


@general(immediate=True)
def qot(code: Code) -> None:
    """Start or stop quoting. A quoted token is pushed as a number, not performed."""
    code.quoting = 1 - code.quoting


@general()
def nop() -> None:
    """Nothing."""


general.word(
    "fac",
    "Factorial, by calling itself.",
    (1, 1),
    "up c1 ex rt0 del up dec fac mul ret",
    returns=True,
)
general.word(
    "fac2",
    "Factorial, by a function that it defines.",
    (1, 1),
    "c1 c1 def up c1 ex rt0 del up dec topf dof mul ret",
    returns=True,
)
general.word(
    "c999", "The number 999.", (0, 1), "c5 c5 mul c5 c4 c2 mul mul mul dec ret", returns=True
)
general.word(
    "testexp", "(6x(4y - 1))².", (2, 1), "by2 by2 dec c3 by2 mul mul up mul ret", returns=True
)
general.word(
    "defnp",
    "Start writing, on the stack, a procedure that counts its last argument down to 0.",
    (-1, -1),
    "c0 toD pushdp dec toD qot def up rt0 dec intpf cpn qot ret",
    returns=True,
)
general.word(
    "calltp",
    "Write a call of the newest procedure.",
    (-1, -1),
    "qot topf dof intpf cpn qot ret",
    returns=True,
)
general.word(
    "endnp",
    "Finish the procedure on the stack, and call it.",
    (-1, -1),
    "qot ret qot fromD cpnb fromD up delD fromD ex bsf ret",
)
