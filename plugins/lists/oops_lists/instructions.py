"""Operations on lists of integers. Indices and slices mean what they do in Python."""

from collections.abc import Callable

from oops_search import Bools, Builder, Clock, InstructionSet, List, bounded

lists = InstructionSet("lists", typed=True)


@lists(weight=0.5, python="[]")
def empty(out: Builder) -> List:
    """The empty list."""
    return out.done()


@lists(python="[x]")
def single(x: int, out: Builder) -> List:
    """The list of one item."""
    out.append(x)
    return out.done()


@lists("range", weight=2, python="list(range(n))")
def below(n: int, out: Builder) -> List:
    """0, 1, ..., n - 1."""
    out.expect(n)
    for i in range(n):
        out.append(i)
    return out.done()


@lists(weight=3, python="list(range(1, n + 1))")
def upto(n: int, out: Builder) -> List:
    """1, 2, ..., n."""
    out.expect(n)
    for i in range(1, n + 1):
        out.append(i)
    return out.done()


@lists("len", weight=12)
def length(xs: List) -> int:
    """The number of items."""
    return len(xs)


@lists("sum", weight=12)
def total(xs: List, clock: Clock) -> int:
    """The sum of the items."""
    clock.charge(len(xs))
    return sum(xs)


@lists(weight=6, python="math.prod(xs)")
def product(xs: List, clock: Clock) -> int:
    """The product of the items."""
    clock.charge(len(xs))
    result = 1
    for x in xs:
        result = bounded(result * x)
    return result


@lists(weight=4, python="min(xs)")
def least(xs: List, clock: Clock) -> int:
    """The least item."""
    clock.charge(len(xs))
    result = xs[0]
    for x in xs:
        result = min(result, x)
    return result


@lists(weight=4, python="max(xs)")
def greatest(xs: List, clock: Clock) -> int:
    """The greatest item."""
    clock.charge(len(xs))
    result = xs[0]
    for x in xs:
        result = max(result, x)
    return result


@lists(weight=6)
def head(xs: List) -> int:
    """The first item."""
    return xs[0]


@lists(weight=6)
def last(xs: List) -> int:
    """The last item."""
    return xs[-1]


@lists(weight=16)
def at(xs: List, i: int) -> int:
    """The item at index i."""
    return xs[i]


@lists(weight=4)
def tail(xs: List) -> List:
    """All but the first item."""
    return xs[1:]


@lists(weight=3)
def front(xs: List) -> List:
    """All but the last item."""
    return xs[:-1]


@lists(weight=12)
def take(xs: List, n: int) -> List:
    """The items before index n."""
    return xs[:n]


@lists(weight=12)
def drop(xs: List, n: int) -> List:
    """The items from index n on."""
    return xs[n:]


@lists(weight=3)
def stride(xs: List, n: int, clock: Clock) -> List:
    """Every nth item."""
    clock.charge(len(xs))
    return xs[::n]


@lists(weight=4)
def reverse(xs: List, clock: Clock) -> List:
    """The items, last first."""
    clock.charge(len(xs))
    return xs[::-1]


@lists(weight=4, python="sorted(xs)")
def sort(xs: List, out: Builder) -> List:
    """The items, least first."""
    for x in xs:
        done, i = out.items(), len(out.items())
        while i and done[i - 1] > x:
            i -= 1
        out.insert(i, x)
    return out.done()


@lists(weight=3, python="list(dict.fromkeys(xs))")
def unique(xs: List, out: Builder, clock: Clock) -> List:
    """The items, without repeats."""
    for x in xs:
        if not has(out.items(), x, clock):
            out.append(x)
    return out.done()


@lists(weight=32, python="xs + ys")
def concat(xs: List, ys: List, out: Builder) -> List:
    """One list and then another."""
    out.extend(xs)
    out.extend(ys)
    return out.done()


@lists(weight=8, python="[*xs, x]")
def append(xs: List, x: int, out: Builder) -> List:
    """The list with one more item at the end."""
    out.extend(xs)
    out.append(x)
    return out.done()


@lists(weight=8, python="[x, *xs]")
def prepend(xs: List, x: int, out: Builder) -> List:
    """The list with one more item at the start."""
    out.append(x)
    out.extend(xs)
    return out.done()


@lists(weight=8, python="[*xs[:i], x, *xs[i:]]")
def insert(xs: List, i: int, x: int, out: Builder) -> List:
    """The list with one more item before index i."""
    out.extend(xs[:i])
    out.append(x)
    out.extend(xs[i:])
    return out.done()


@lists(weight=8, python="[*xs[:i], x, *xs[i:][1:]]")
def put(xs: List, i: int, x: int, out: Builder) -> List:
    """The list with x in place of the item at index i."""
    out.extend(xs[:i])
    out.append(x)
    out.extend(xs[i:][1:])
    return out.done()


@lists(weight=4, python="xs[:i] + xs[i:][1:]")
def delete(xs: List, i: int, out: Builder) -> List:
    """The list without the item at index i."""
    out.extend(xs[:i])
    out.extend(xs[i:][1:])
    return out.done()


@lists(weight=4, python="xs * n")
def repeat(xs: List, n: int, out: Builder) -> List:
    """The list, n times over."""
    out.expect(n * len(xs))
    for _ in range(n if len(xs) else 0):
        out.extend(xs)
    return out.done()


@lists(weight=6, python="xs.count(x)")
def count(xs: List, x: int, clock: Clock) -> int:
    """How many items equal x."""
    clock.charge(len(xs))
    found = 0
    for item in xs:
        found += item == x
    return found


@lists(weight=6, python="x in xs")
def has(xs: List, x: int, clock: Clock) -> bool:
    """Whether an item equals x."""
    return count(xs, x, clock) > 0


@lists(weight=3, python="xs.index(x)")
def find(xs: List, x: int, clock: Clock) -> int:
    """The index of the first item that equals x."""
    clock.charge(len(xs))
    i = 0
    while xs[i] != x:
        i += 1
    return i


@lists(weight=8, python="xs == ys")
def same(xs: List, ys: List, clock: Clock) -> bool:
    """Whether two lists are equal."""
    clock.charge(len(xs))
    equal = len(xs) == len(ys)
    for i in range(len(xs)):
        equal = equal and xs[i] == ys[i]
    return equal


@lists("map", weight=12, python="[f(x) for x in xs]")
def map_items(xs: List, f: Callable[[int], int], out: Builder) -> List:
    """f(x) for each item x."""
    for x in xs:
        out.append(f(x))
    return out.done()


@lists(weight=2, python="[f(i, x) for i, x in enumerate(xs)]")
def imap(xs: List, f: Callable[[int, int], int], out: Builder) -> List:
    """f(i, x) for each item x at index i."""
    for i, x in enumerate(xs):
        out.append(f(i, x))
    return out.done()


@lists(weight=4, python="[test(x) for x in xs]")
def flags(xs: List, test: Callable[[int], bool], out: Builder) -> Bools:
    """For each item, whether it passes the test."""
    for x in xs:
        out.append(test(x))
    return out.done()


@lists("filter", weight=10, python="[x for x in xs if test(x)]")
def filter_items(xs: List, test: Callable[[int], bool], out: Builder) -> List:
    """The items that pass the test."""
    for x in xs:
        if test(x):
            out.append(x)
    return out.done()


@lists(python="list(itertools.takewhile(lambda x: test(x), xs))")
def takewhile(xs: List, test: Callable[[int], bool], out: Builder) -> List:
    """The items before the first that fails the test."""
    for x in xs:
        if not test(x):
            break
        out.append(x)
    return out.done()


@lists(weight=2, python="[y for x in xs for y in f(x)]")
def flatmap(xs: List, f: Callable[[int], List], out: Builder) -> List:
    """The lists f(x), joined."""
    for x in xs:
        out.extend(f(x))
    return out.done()


@lists("zip", weight=24, python="[f(x, y) for x, y in zip(xs, ys)]")
def zip_items(xs: List, ys: List, f: Callable[[int, int], int], out: Builder) -> List:
    """f(x, y) for the items at each index of the shorter list."""
    for x, y in zip(xs, ys):  # noqa: B905
        out.append(f(x, y))
    return out.done()


@lists(weight=6)
def fold(xs: List, a: int, f: Callable[[int, int], int]) -> int:
    """For each item x, a becomes f(a, x)."""
    for x in xs:
        a = f(a, x)
    return a


@lists(weight=2)
def scan(xs: List, f: Callable[[int, int], int], out: Builder) -> List:
    """The first item, and for each later item x, f(the result before, x)."""
    out.extend(xs[:1])
    for x in xs[1:]:
        a = out.items()[-1]
        out.append(f(a, x))
    return out.done()


@lists("all", weight=3, python="all(test(x) for x in xs)")
def every(xs: List, test: Callable[[int], bool]) -> bool:
    """Whether every item passes the test."""
    passed = True
    for x in xs:
        if not test(x):
            passed = False
            break
    return passed


@lists("any", weight=3, python="any(test(x) for x in xs)")
def some(xs: List, test: Callable[[int], bool]) -> bool:
    """Whether some item passes the test."""
    passed = False
    for x in xs:
        if test(x):
            passed = True
            break
    return passed


@lists(weight=4, python="then() if condition else otherwise()")
def either(
    condition: bool, then: Callable[[], List], otherwise: Callable[[], List], out: Builder
) -> List:
    """`if`, for blocks that give lists."""
    if condition:
        out.extend(then())
    else:
        out.extend(otherwise())
    return out.done()
