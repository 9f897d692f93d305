"""The everyday parts of `collections`, `itertools`, `functools` and `operator`."""
import heapq
import itertools as it
import sys
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, cmp_to_key, lru_cache, reduce, total_ordering
from operator import attrgetter, itemgetter, mul

Pair = namedtuple("Pair", "left right")
BY_SECOND = itemgetter(1)


@lru_cache(maxsize=None)
def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


@total_ordering
class Version:
    def __init__(self, number: int) -> None:
        self.number = number

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Version) and self.number == other.number

    def __lt__(self, other: "Version") -> bool:
        return self.number < other.number

    @cached_property
    def label(self) -> str:
        print("computing")
        return f"v{self.number}"


def distance(a: str, b: str) -> int:
    @cache
    def best(i: int, j: int) -> int:
        if i == 0 or j == 0:
            return i + j
        return min(best(i - 1, j) + 1, best(i, j - 1) + 1, best(i - 1, j - 1) + (a[i - 1] != b[j - 1]))

    return best(len(a), len(b))


def containers(words: list[str]) -> None:
    counts = Counter(words)
    counts.update(["fig"])
    counts["new"] += 2
    print(counts, counts.most_common(2), counts["none"], list(counts.elements()), sum(counts.values()))
    letters = Counter(a=3, b=1)
    print(letters + Counter("abb"), letters - Counter("abb"), letters & Counter("a"), letters | Counter("c"), Counter[str]())
    ordered = OrderedDict((word, len(word)) for word in words)
    ordered.move_to_end("pear")
    groups: defaultdict[int, list[str]] = defaultdict(list)
    for word in words:
        groups[len(word)].append(word)
    plain = dict.fromkeys(words, 0)
    plain.update(kiwi=1)
    print(ordered, groups, plain, plain.keys(), plain.values(), plain.items(), sorted(plain.keys() & {"fig", "x"}))
    print(isinstance(groups, dict), isinstance(plain, OrderedDict), isinstance(plain, Mapping), isinstance(words, Sequence), type(counts).__name__)
    queue = deque(words, maxlen=9)
    queue.insert(1, "x")
    print(queue, queue.maxlen, range(len(words)), range(9)[::-2], range(2, 9, 3).index(5))
    pair = Pair(len(words), 2)
    print(pair._asdict(), Pair._make([1, 2]), Pair._fields, tuple(pair), pair.index(2), pair._replace(right=5))


def iterators(numbers: list[int]) -> None:
    print(list(it.permutations(numbers)), list(it.permutations("abc", 2)), list(it.combinations(numbers, 2)))
    print(list(it.combinations_with_replacement("ab", 2)), list(it.product("ab", repeat=2)), list(it.product(numbers, "x")))
    print([(key, list(group)) for key, group in it.groupby("aabccc")], list(it.zip_longest(numbers, "a")))
    print(list(it.takewhile(lambda n: n > 2, numbers)), list(it.dropwhile(lambda n: n > 2, numbers)), list(it.compress("abc", [1, 0, 1])))
    print(list(it.chain.from_iterable([numbers, [7]])), list(it.chain(*[numbers, [8]])), list(it.starmap(mul, [(2, 3)])))
    print(list(it.accumulate(numbers, max, initial=0)), list(heapq.merge([1, 4], sorted(numbers))), reduce(mul, numbers))
    print(sorted(numbers, key=cmp_to_key(lambda a, b: b - a)), max([Pair(1, 2), Pair(0, 3)], key=attrgetter("right")))
    print(sorted(zip(numbers, "bca"), key=BY_SECOND), sorted(zip(numbers, "bca"), key=itemgetter(1, 0)))


def main(argv):
    one = len(argv)
    containers(("pear fig apple fig" * one).split())
    iterators([3, one, 2])
    print(fib(80 * one), fib.cache_info(), distance("kitten", "sitting" * one))
    version = Version(one)
    print(version >= Version(0), version <= Version(0), version > version, version.label, version.label)


if __name__ == "__main__":
    main(sys.argv)
