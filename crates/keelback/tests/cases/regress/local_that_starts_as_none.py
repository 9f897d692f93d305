"""A local may be None until a loop gives it a number."""


def main(argv):
    found = None
    turn = 0
    while True:
        turn += 1
        if turn > len(argv) + 1:
            found = 7
        if found == 7:
            break
    print("%d %d" % (turn, found))
    return 0
