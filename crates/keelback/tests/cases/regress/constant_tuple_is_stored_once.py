# dialect: 3
PRIMES = (2, 3, 5, 7)


def primes(count: int) -> tuple[int, ...]:
    if count == 1:
        return PRIMES
    return PRIMES if count else ()


def main(argv):
    print(primes(len(argv)) is primes(len(argv) + 1))
    return 0
