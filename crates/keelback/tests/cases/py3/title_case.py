"""Letters whose title case is neither their upper nor their lower case."""


def main(argv):
    for word in ["ǅa", "ǆA", "ᾀᾈ", "ᾯ", "ᾳᾼ", "ῃ", "ῼ", "ᾲ", "ῇ", "ŉ", "ß"]:
        for changed in [word.swapcase(), word.title(), word.capitalize()]:
            print([ord(letter) for letter in changed])
    return 0


if __name__ == "__main__":
    main([])
