"""Reading an attribute of None stops the program."""


class Link(object):
    def __init__(self, value, rest):
        self.value = value
        self.rest = rest


def main(argv):
    link = Link(len(argv), Link(2, None) if len(argv) > 5 else None)
    for _ in range(3):
        print(link.value)  # stops: AttributeError
        link = link.rest
    return 0
