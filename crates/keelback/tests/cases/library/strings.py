"""Every method of strings, on awkward operands and on single characters."""

import sys

WORDS = ["", "a", "aa", "ab", " a b  ", "abcabcab", "A1b2", "12", "x\ty\n", "Hello wORLD", "-5"]
NEEDLES = ["", "a", "ab", "b ", "zz"]
BOUNDS = [-20, -2, 0, 1, 3, 20]


def bracket(parts):
    return "".join(["[%s]" % part for part in parts]).replace("\n", "$")


def mix(checksum, number):
    return (checksum * 31 + number + 1) % 1000003


def searches(word):
    checksum = 0
    for needle in NEEDLES:
        checksum = mix(checksum, int(needle in word))
        for start in BOUNDS:
            for stop in BOUNDS:
                checksum = mix(checksum, word.find(needle, start, stop))
                checksum = mix(checksum, word.rfind(needle, start, stop))
                checksum = mix(checksum, word.count(needle, start, stop))
                checksum = mix(checksum, word.find("b", start, stop) + word.count("a", start))
                checksum = mix(checksum, word.rfind("a", start, stop) + len(word[start:stop]))
                checksum = mix(checksum, int(word.startswith(needle, start, stop)))
                checksum = mix(checksum, int(word.endswith(needle, start, stop)))
    return checksum


def describe(word):
    print("%d %s" % (searches(word), bracket([word[::-1], word[1::2], word * 3, word + "!"])))
    print(bracket(word.split()) + bracket(word.split(None, 1)) + bracket(word.rsplit(None, 1)))
    print(bracket(word.split("a")) + bracket(word.split("ab", 1)) + bracket(word.rsplit("b", 2)))
    print(bracket(list(word.partition("b"))) + bracket(list(word.rpartition("ab"))))
    print(bracket([word.strip(), word.lstrip(), word.rstrip(), word.strip("ab"), word.rstrip("b")]))
    print(bracket([word.upper(), word.lower(), word.title(), word.capitalize(), word.swapcase()]))
    print(bracket([word.ljust(4), word.rjust(4, "."), word.center(5, "*"), word.zfill(4)]))
    print(bracket([word.replace("a", "b"), word.replace("ab", ""), word.replace("a", "xy", 1)]))
    flags = [word.isdigit(), word.isalpha(), word.isalnum(), word.isspace(), word.islower()]
    flags += [word.isupper(), word == "a", "aa" != word, word < "ab", word >= "a", word > "aa"]
    flags += [word.startswith(("ab", "H")), word.endswith("b"), word in ("a", "12")]
    print("".join(["%d" % flag for flag in flags]))


def characters(one):
    for test in range(6):
        row = []
        for code in range(128 * one):
            char = chr(code)
            flags = [char.isdigit(), char.isalpha(), char.isalnum(), char.isupper(), char.islower()]
            if (flags + [char.isspace() and code not in (28, 29, 30, 31)])[test]:
                row.append(char.upper() + char.lower() if code > 32 else str(code))
        print("".join(row))
    char = "xyz"[one]
    print(bracket([char + char, char * 3, char.strip(), char[0:5], char.join(["1", "2"])]))
    print("%d %d %d" % (char in "xyz", char.find("y"), char == "xyz"[1:2]))


def formats(one):
    for n in [0, 42 * one, -42 * one]:
        print("%5d|%-5d|%05d|%+d|% d|%.3d|%x|%X|%#x|%o|%i" % (n, n, n, n, n, n, n, n, n, n, n))
    for x in [0.0, 1234.5678 * one, -0.000012 * one, 1e22]:
        print("%f|%.2f|%10.1f|%-8.0f|%e|%.2E|%g|%G|%+08.2f" % (x, x, x, x, x, x, x, x, x))
    print("%5s|%-5s|%.2s|%c%c|%s|%%" % ("ab" * one, one, "abc" * one, 64 + one, "z", None))
    print("%s %s %s" % (hex(-255 * one), bin(5 * one), repr("it's\n" * one)))
    print(bracket(("a\nb\r\nc\rd\n\n" * one).splitlines(True)).replace("\r", "^"))


def entry_point(argv):
    one = len(argv)
    for word in WORDS:
        describe(word * one)
    characters(one)
    formats(one)
    long_text = "ab" * 5000 * one + "needle" + "ab" * 300
    print("%d %d %d" % (long_text.find("abne"), long_text.rfind("ne"), long_text.count("bab")))
    try:
        print(long_text.index("missing"))
    except ValueError:
        print("missing")
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
