"""A local that only a loop assigns can be read after it, and is checked."""


def last_pair(words):
    for word in words:
        if word != "skip":
            pair = (word[0], len(word))
        if len(word) > 9:
            pair = (word, 0)
    return pair


def main(argv):
    for words in [["ab", "skip"], ["skip", "c" * (10 * len(argv))], ["skip"]]:
        try:
            print("%s %d" % last_pair(words))
        except UnboundLocalError:
            print("unassigned")
    return 0
