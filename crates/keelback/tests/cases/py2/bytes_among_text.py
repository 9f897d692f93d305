"""A one-byte string can be kept among unicode characters."""


def main(argv):
    text = u"a\u20ac" * len(argv)
    kept = [char for char in text]
    kept.append("\n")
    kept.append(argv[0][0] if len(argv) > 5 else "z")
    words = [text, "!"]
    print " ".join([str(ord(char)) for char in kept]), len(u"".join(words))
    return 0
